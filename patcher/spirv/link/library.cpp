// Reads a Library from a module's words.
#include "spirv/link/library.hpp"

#include <algorithm>

#include "spirv/ir/float_mode.hpp"

namespace shadermend {

class LibraryReader {
 public:
  LibraryReader(Words words, Library& library)
      : module_(words, scan(words)), library_(library), numbers_(module_.id_space()) {
    number_items();
    library_.items_.resize(heads_.size());
    needs_.resize(heads_.size());
    for (Word item = 0; item < heads_.size(); ++item) read_item(item);
    pass_needs_up();
    std::vector<bool> is_used(heads_.size());
    for (const Library::Item& item : library_.items_) {
      // A library's main() may call its functions only to keep them from being removed.
      if (item.name == "main") continue;
      for (const Word used : item.uses) is_used[used] = true;
    }
    for (Library::Function& function : library_.functions_) {
      function.requirements = needs_[function.item];
      function.is_called = is_used[function.item];
    }
  }

 private:
  bool is_dropped(Instruction instruction) {
    return instruction.op() == spv::OpNop || module_.is_debug_info(instruction);
  }

  void number_items() {
    for (const Section section : {Section::Imports, Section::Globals, Section::Functions}) {
      for (const Instruction head : module_.section(section)) {
        const bool is_head = section != Section::Functions || head.op() == spv::OpFunction;
        if (!is_head || head.id() == 0 || is_dropped(head)) continue;
        heads_.push_back(head);
        numbers_[head.id()] = ++library_.id_count_;
      }
    }
  }

  void read_item(Word item) {
    const Instruction head = heads_[item];
    library_.items_[item].first_line = static_cast<Word>(library_.lines_.size());
    if (head.op() == spv::OpFunction) {
      read_function(item);
    } else {
      first_local_ = library_.id_count_;
      read_line(item, head);
      describe_global(item);
    }
    library_.items_[item].end_line = static_cast<Word>(library_.lines_.size());
    std::vector<Word>& uses = library_.items_[item].uses;
    std::sort(uses.begin(), uses.end());
    uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
    // A resource's own types have faults too, but only the variable has a name to report.
    for (const Word used : uses) {
      if (heads_[used].op() != spv::OpVariable || needs_[used].fault.empty()) continue;
      needs_[item].fault = needs_[used].fault;
    }
  }

  void describe_global(Word number) {
    const Instruction head = heads_[number];
    Library::Item& item = library_.items_[number];
    if (!needs_[number].fault.empty()) return;
    if (head.op() == spv::OpVariable) {
      if (needs_[number].inputs.empty()) {
        needs_[number].fault = "uses a local variable outside its function";
      } else {
        item.input = needs_[number].inputs.front();
      }
    }
    const auto is_opaque = [&](Word used) { return library_.items_[used].opaque; };
    const bool is_image = head.op() >= spv::OpTypeImage && head.op() <= spv::OpTypeSampledImage;
    item.opaque = is_image || std::ranges::any_of(item.uses, is_opaque);
    if (item.opaque && !is_image && head.op() != spv::OpTypePointer &&
        head.op() != spv::OpTypeFunction) {
      needs_[number].fault = "uses an array or a struct of samplers or images";
    }
  }

  void read_function(Word item) {
    const Instruction head = heads_[item];
    const std::string_view name = module_.name(head.id());
    Library::Function function{.name = std::string(name.substr(0, name.find('('))),
                               .result = Shape::of(head.type()),
                               .item = item,
                               .id = head.id()};
    first_local_ = library_.id_count_;
    std::vector<Instruction> body{head};
    for (Instruction line = head; line.op() != spv::OpFunctionEnd;) {
      line = line.next();
      if (is_dropped(line)) continue;
      body.push_back(line);
      if (line.id() != 0) numbers_[line.id()] = ++library_.id_count_;
      if (line.op() != spv::OpFunctionParameter) continue;
      const bool by_pointer = line.type().op() == spv::OpTypePointer;
      const Type type = by_pointer ? line.type().pointee() : line.type();
      const OpaqueShape opaque = OpaqueShape::of(type);
      function.parameters.push_back({Shape::of(type), by_pointer && !opaque, opaque});
    }
    for (const Instruction line : body) read_line(item, line);
    const auto is_label = [](Instruction line) { return line.op() == spv::OpLabel; };
    if (std::none_of(body.begin(), body.end(), is_label)) needs_[item].fault = "has no body";
    library_.items_[item].name = function.name;
    library_.functions_.push_back(std::move(function));
  }

  void read_line(Word item, Instruction line) {
    needs_[item].add(needs_of(line));
    // What can never be linked need not be understood.
    if (heads_[item].op() != spv::OpFunction && !needs_[item].fault.empty()) return;
    auto& operands = library_.operands_;
    const auto first = static_cast<Word>(operands.size());
    for (const Word word : line.words().subspan(1)) operands.push_back({word, false});
    const auto renumber = [&](std::size_t at) {
      const Word number = numbers_.get(line.word(at));
      const bool is_item = number <= heads_.size();
      if (number == 0 || (!is_item && number <= first_local_)) reject_undefined(line.word(at));
      operands[first + at - 1] = {number - 1, true};
      return number - 1;
    };
    if (line.id() != 0) renumber(grammar::layout_of(line.op()).result_at);
    line.for_each_id([&](std::size_t at) {
      const Word used = renumber(at);
      if (used >= heads_.size()) return;
      if (heads_[item].op() != spv::OpFunction && used >= item)
        needs_[item].fault = "uses a pointer";
      library_.items_[item].uses.push_back(used);
    });
    library_.lines_.push_back({line.op(), is_float_arithmetic(line) && is_precise(line), first,
                               static_cast<Word>(line.size() - 1)});
  }

  // Each item takes on the needs of those that it uses. Those left over are on or above a cycle.
  void pass_needs_up() {
    const auto& items = library_.items_;
    std::vector<std::vector<Word>> users(items.size());
    std::vector<std::size_t> waiting(items.size());
    std::vector<Word> ready;
    for (Word item = 0; item < items.size(); ++item) {
      for (const Word used : items[item].uses) users[used].push_back(item);
      waiting[item] = items[item].uses.size();
      if (waiting[item] == 0) ready.push_back(item);
    }
    while (!ready.empty()) {
      const Word item = ready.back();
      ready.pop_back();
      for (const Word user : users[item]) {
        needs_[user].add(needs_[item]);
        if (--waiting[user] == 0) ready.push_back(user);
      }
    }
    for (Word item = 0; item < items.size(); ++item) {
      if (waiting[item] != 0 && needs_[item].fault.empty()) needs_[item].fault = "uses recursion";
    }
  }

  Module module_;
  Library& library_;
  IdMap numbers_;  // One more than the new id.
  Word first_local_ = 0;
  std::vector<Instruction> heads_;  // These two by item.
  std::vector<LinkRequirements> needs_;
};

Library::Library(Words words) : tag_("library " + hash_text(module_hash(words)) + "#") {
  LibraryReader(words, *this);
}

}  // namespace shadermend
