#include "pyroveil/conversion.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "engine/validation.hpp"
#include "rules/rule_parser.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

using nlohmann::json;

constexpr const char* kRoundTripPatch = "round-trip";

// One part of the file cannot be converted.
class Unconvertible : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

const std::string& text_in(const json& value) {
  if (!value.is_string()) throw Unconvertible("it is not text in quotes");
  return value.get_ref<const std::string&>();
}

// pyroveil takes any number of digits.
std::uint64_t hash_in(const json& value) {
  const std::string text = lower_case(trimmed(text_in(value)));
  const auto hash =
      parse_unsigned(std::string_view(text).substr(text.starts_with("0x") ? 2 : 0), 16);
  if (!hash) throw Unconvertible("it is not a hash of up to 16 hex digits");
  return *hash;
}

json read_configuration(const Path& file) {
  json root;
  try {
    root = json::parse(read_file(file, kMaxRuleFileBytes));
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw FileError(file,
                    "it is not JSON in UTF-8: " + std::string(cause.substr(cause.find(' ') + 1)));
  }
  if (!root.contains("type") || root["type"] != "pyroveil") {
    throw FileError(file, R"(it is not a configuration of pyroveil, which has "type": "pyroveil")");
  }
  if (!root.contains("version") || root["version"] != 2) {
    throw FileError(file, R"(only a configuration with "version": 2 can be converted)");
  }
  if (!root.contains("matches") || !root["matches"].is_array()) {
    throw FileError(file, R"(it has no list "matches", so pyroveil does nothing with it)");
  }
  return root;
}

class Converter {
 public:
  PyroveilConversion convert(const Path& file) {
    const json root = read_configuration(file);
    for (const auto& item : root.items()) {
      const std::string& key = item.key();
      convert_part(key, [&] {
        if (key == "matches") return add_each(key, item.value(), &Converter::add_match);
        if (key == "disabledExtensions")
          return add_each(key, item.value(), &Converter::add_extension);
        if (key == "roundtripCache") return add_cache(file.parent_path() / text_in(item.value()));
        if (key != "version" && key != "type") throw Unconvertible("no such key is known");
      });
    }
    return {rules(), std::move(left_out_)};
  }

 private:
  template <class Convert>
  void convert_part(const std::string& place, Convert convert) try {
    convert();
  } catch (const Unconvertible& error) {
    left_out_.push_back(place + ": " + error.what());
  } catch (const FileError& error) {
    left_out_.emplace_back(error.what());
  }

  void add_each(const std::string& key, const json& list,
                void (Converter::*add)(const std::string&, const json&)) {
    if (!list.is_array()) throw Unconvertible("it is not a list");
    for (std::size_t at = 0; at < list.size(); ++at) {
      const std::string place = key + "[" + std::to_string(at) + "]";
      convert_part(place, [&] { (this->*add)(place, list[at]); });
    }
  }

  // A shader is picked if any one key of the match fits it, where a rule's keys must all fit.
  void add_match(const std::string& place, const json& match) {
    if (!match.contains("action") || !match["action"].is_object()) {
      throw Unconvertible("it has no action");
    }
    bool round_trips = false;
    for (const auto& action : match["action"].items()) {
      convert_part(place + ".action." + action.key(), [&] {
        if (action.key() != "glsl-roundtrip") throw Unconvertible("no such action is known");
        if (!action.value().is_boolean()) throw Unconvertible("it is neither true nor false");
        round_trips = action.value().get<bool>();
      });
    }
    if (!round_trips) return;
    if (match.size() == 1) throw Unconvertible("it names no shader");
    for (const auto& item : match.items()) {
      if (item.key() == "action") continue;
      convert_part(place + "." + item.key(), [&] { add_selector(item.key(), item.value()); });
    }
  }

  void add_selector(const std::string& key, const json& value) {
    if (key == "opStringSearch") {
      const std::string& text = text_in(value);
      if (text.empty()) throw Unconvertible("it is empty, and so matches no shader");
      if (text.size() > kMaxRuleValueBytes / 4) throw Unconvertible("it is too long for a rule");
      if (printable(text) != text) throw Unconvertible("a rule cannot name a control character");
      shaders_.string_parts.push_back(text);
    } else if (key == "fossilizeModuleHash") {
      shaders_.hashes.push_back(hash_in(value));
    } else if (key == "fossilizeModuleHashRange") {
      if (!value.is_array() || value.size() != 2)
        throw Unconvertible("it is not a list of two hashes");
      const std::pair range(hash_in(value[0]), hash_in(value[1]));
      if (range.first > range.second) throw Unconvertible("it ends before it starts");
      shaders_.hash_ranges.push_back(range);
    } else if (key == "spirvExecutionModel") {
      if (!value.is_number_unsigned() || value.get<std::uint64_t>() > ~Word{0} ||
          stage_of(value.get<Word>()) == Stage::Other) {
        throw Unconvertible("it is not the number of an execution model of Vulkan's");
      }
      models_.insert(value.get<Word>());
    } else {
      throw Unconvertible("no such key is known");
    }
  }

  void add_extension(const std::string& /*place*/, const json& name) {
    RuleDraft alone;
    alone.device_actions.hidden_extensions = {text_in(name)};
    if (!parse_rules(rule_file_text({&alone, 1}), "", {}).errors.empty()) {
      throw Unconvertible("it is not the name of an extension");
    }
    extensions_.device_actions.hidden_extensions.push_back(text_in(name));
  }

  // pyroveil prefers a file there to a round trip, and some fixes ship edited shaders that way.
  void add_cache(const Path& folder) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored)) {
      throw Unconvertible("there is no folder " + folder.string() +
                          "; if the fix came with one, put it there and import it again");
    }
    for (const Path& file : list_folder(folder)) {
      if (!has_extension(file, ".spv") || has_extension(file.stem(), ".orig")) continue;
      convert_part(file, [&] { add_cached_shader(file); });
    }
  }

  // pyroveil looks in its cache only for a shader that a match picks, and earlier matches may have
  // left others there. The matches are read by now, since keys come in the order of the alphabet.
  bool may_pick(std::uint64_t hash, Stages stages, const Path& cache) const {
    const auto has_hash = [&](auto range) { return range.first <= hash && hash <= range.second; };
    if (std::ranges::count(shaders_.hashes, hash) != 0 ||
        std::ranges::any_of(shaders_.hash_ranges, has_hash) ||
        std::ranges::any_of(models_, [&](Word model) { return stages.has(stage_of(model)); })) {
      return true;
    }
    if (shaders_.string_parts.empty()) return false;
    // A round trip loses the strings, but pyroveil keeps the original beside it.
    const Path original = cache / (hash_text(hash) + ".orig.spv");
    if (std::error_code ignored; !exists(original, ignored)) return true;
    bool has_part = false;
    for_each_instruction(read_module(original), [&](Words instruction) {
      if (opcode_of(instruction[0]) != spv::OpString || instruction.size() < 3) return;
      const std::string_view text = literal_string(instruction.subspan(2));
      for (const std::string& part : shaders_.string_parts)
        has_part |= text.find(part) != text.npos;
    });
    return has_part;
  }

  // Named HASH.spv, or HASH.ENTRY.STAGE.spv.
  void add_cached_shader(const Path& file) {
    const std::string name = file.stem();
    const std::size_t first_dot = name.find('.');
    const std::optional<std::uint64_t> hash = parse_hash(name.substr(0, first_dot));
    if (!hash) throw Unconvertible("its name does not start with a shader's hash");
    const std::vector<Word> words = read_valid_module(file, Features::all());
    if (!may_pick(*hash, stages_of(words), file.parent_path())) return;
    if (first_dot != name.npos) {
      const std::string entry = name.substr(first_dot + 1, name.rfind('.') - first_dot - 1);
      for_each_entry_point(words, [&](const EntryPointName& own) {
        if (own.name == entry) return;
        throw Unconvertible("a replacement must keep the entry point's name, '" + entry + "'");
      });
    }
    const auto [earlier, is_new] = replacements_.try_emplace(*hash, file);
    if (!is_new) throw Unconvertible("that shader is replaced by " + earlier->second.string());
  }

  // Two extensions each have task and mesh shaders, which their capabilities tell apart.
  std::vector<RuleDraft> stage_rules() const {
    std::map<std::string, Stages> by_capability;
    for (const Word model : models_) {
      const Stage stage = stage_of(model);
      const bool is_nv = model == spv::ExecutionModelTaskNV || model == spv::ExecutionModelMeshNV;
      const char* capability = is_nv ? "MeshShadingNV" : "MeshShadingEXT";
      by_capability[stage == Stage::Task || stage == Stage::Mesh ? capability : ""].add(stage);
    }
    std::vector<RuleDraft> drafts;
    drafts.reserve(by_capability.size());
    for (const auto& [capability, stages] : by_capability) {
      drafts.push_back(
          {.name = "round trip of whole stages", .stages = stages, .uses = capability});
    }
    return drafts;
  }

  std::vector<RuleDraft> rules() const {
    std::vector<RuleDraft> drafts = stage_rules();
    if (!shaders_.string_parts.empty() || !shaders_.hashes.empty() ||
        !shaders_.hash_ranges.empty()) {
      drafts.push_back(shaders_);
    }
    for (RuleDraft& draft : drafts) draft.patches = {kRoundTripPatch};
    if (!drafts.empty()) {
      for (const auto& [hash, file] : replacements_) {
        drafts.push_back({.name = "from pyroveil's cache",
                          .hashes = {hash},
                          .replacement = file,
                          .skips = {kRoundTripPatch}});
      }
    }
    if (!extensions_.device_actions.hidden_extensions.empty()) drafts.push_back(extensions_);
    return drafts;
  }

  RuleDraft shaders_{.name = "round trip of single shaders"};
  RuleDraft extensions_{.name = "disabled extensions"};
  std::set<Word> models_;
  std::map<std::uint64_t, Path> replacements_;
  std::vector<std::string> left_out_;
};

}  // namespace

PyroveilConversion convert_pyroveil(const Path& file) { return Converter().convert(file); }

}  // namespace shadermend
