// Types as rows of scalars, so that one number names any scalar of a value or a variable.
#pragma once

#include <bit>
#include <optional>

#include "spirv/ir/module.hpp"

namespace shadermend {

struct FlatType {
  enum class Kind : std::uint8_t { Other, Bool, Integer, Float };
  static constexpr Word kMaxSize = 128;

  bool operator==(const FlatType&) const = default;

  Kind kind = Kind::Other;  // These two are of a scalar, a vector or a matrix.
  std::uint8_t width = 0;
  std::uint8_t size = 0;     // 0 if it holds more than kMaxSize scalars, or anything else.
  std::uint8_t columns = 0;  // 1 for a scalar or a vector, and 0 for an array or a struct.
};

class FlatTypes {
 public:
  explicit FlatTypes(Module& module);

  FlatType of(Id type) const { return std::bit_cast<FlatType>(types_.get(type)); }
  FlatType of_value(Id value) const { return of(module_.definition(value).word(1)); }
  // Changes `type` to that of its element, and returns where the element starts. Nothing if `type`
  // has no size, or no such element.
  std::optional<Word> enter(Id& type, std::uint64_t index) const;

 private:
  FlatType flatten(Instruction declaration) const;

  Module& module_;
  IdMap types_;
};

}  // namespace shadermend
