#include "spirv/binary/grammar.hpp"

#include <algorithm>

namespace shadermend::grammar {

struct VendorLayout {
  Word opcode;
  Layout layout;
};

#include "grammar_tables.inc"

std::span<const Enumerant> enumerants(Vocabulary vocabulary) {
  switch (vocabulary) {
    case Vocabulary::Opcode: return kOpcodeNames;
    case Vocabulary::Extended: return kExtendedNames;
    case Vocabulary::Builtin: return kBuiltinNames;
    case Vocabulary::Capability: return kCapabilityNames;
  }
  return {};
}

std::string_view name_of(Vocabulary vocabulary, Word value) {
  const auto names = enumerants(vocabulary);
  const auto found = std::ranges::lower_bound(names, value, {}, &Enumerant::value);
  return found != names.end() && found->value == value ? found->name : std::string_view();
}

const Layout& vendor_layout(spv::Op op) {
  static constexpr Layout kUnknown;
  const auto* found =
      std::ranges::lower_bound(kVendorLayouts, static_cast<Word>(op), {}, &VendorLayout::opcode);
  return found != std::end(kVendorLayouts) && found->opcode == static_cast<Word>(op) ? found->layout
                                                                                     : kUnknown;
}

}  // namespace shadermend::grammar
