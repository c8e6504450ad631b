// The expression that a function computes, taken apart into scalars, to be looked for in shaders.
#pragma once

#include <vector>

#include "spirv/analysis/value_origins.hpp"
#include "spirv/link/library.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxPatternTerms = 1024;
inline constexpr int kMaxPatternDepth = 64;

struct Pattern {
  using TermIndex = std::uint16_t;

  struct Operand {
    TermIndex term = 0;
    std::uint8_t position = 0;  // Among the computation's operands.
    // These two are only for a Whole. `type` is empty if the operand may be of any size.
    std::uint8_t index = 0;
    FlatType type;
  };
  // One way to write an operation, such as b + a for a + b.
  struct Form {
    OperationKey key = 0;
    Word literal = 0;
    std::uint8_t count = 0;  // Of the computation's operands.
    bool nan_aware = false;  // It has NMin for FMin, or the like.
    std::vector<Operand> operands;
  };
  struct Term {
    enum class Kind : std::uint8_t {
      Parameter,  // One component of it.
      Constant,
      Input,        // Component `index` of the builtin `number`.
      ByComponent,  // One component of an operation that treats each by itself.
      Whole,        // Any other operation.
      Part,         // Component `index` of the Whole `first`.
      Opaque,       // A parameter that is a sampler, an image or both.
      Combined,     // The image `first` with the sampler `second`.
      ImageOf,      // The image of `first`.
    };

    Kind kind = Kind::Parameter;
    FlatType type;  // Its kind and width matter.
    std::uint64_t number = 0;
    Word index = 0;
    TermIndex first = 0;
    TermIndex second = 0;
    OpaqueShape opaque;
    std::vector<Form> forms;
  };

  // The term of the last operation. Null if the result is picked or put together from others.
  const Term* root() const { return is_assembled ? nullptr : &operation_behind(results.front()); }
  const Term& operation_behind(TermIndex index) const {
    return terms[terms[index].kind == Term::Kind::Part ? terms[index].first : index];
  }
  // It can match each component of a vector by itself.
  bool serves_vectors() const {
    return !is_assembled && result.size == 1 && root()->kind == Term::Kind::ByComponent;
  }

  std::vector<Term> terms;
  std::vector<TermIndex> results;     // By component.
  std::vector<TermIndex> parameters;  // The components of each in turn; an opaque one has one.
  FlatType result;
  bool is_assembled = false;
  // It is precise itself, or has no two arithmetic operations that a replacement could fuse or
  // reorder, which is what `precise` forbids.
  bool accepts_precise = false;
};

// `function` is in the module of `origins`. Throws BadPatchConfig with only the cause, such as
// "has a loop".
Pattern read_pattern(const ValueOrigins& origins, Id function);

// Adds to a term with one form the others that compute the same.
void add_equivalent_forms(Pattern& pattern, Pattern::TermIndex index);

}  // namespace shadermend
