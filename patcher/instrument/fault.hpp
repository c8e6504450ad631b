// What an instrumented shader tells the host, and the table that it writes it in.
#pragma once

#include "spirv/binary/words.hpp"

namespace shadermend {

enum class Fault : std::uint8_t {
  None,
  NegativeRoot,
  NegativeLog,
  NegativePow,
  ZeroNormalize,
  InverseTrig,
  InvalidArithmetic,
  IntegerDivision,
  Index,
  Shift,
  Conversion,
  Clamp,
  Smoothstep,
  BufferIndex,
  IncomingNan,
  LoopLimit,
};
inline constexpr std::size_t kFaultCount = 16;

// Where a NaN left the shader.
enum class Sink : std::uint8_t {
  None,
  Color,
  Depth,
  Position,
  Output,
  Buffer,
  Image,
  Shared,
  Other
};

// Of two tags that meet in one value, the greater stays.
enum class Origin : std::uint8_t {
  Undefined,  // The operands were out of range, but this driver gave no NaN.
  Received,
  Made,
};

// One word that names a fault and the id of its instruction. Zero is no fault.
struct Tag {
  static constexpr Word kSiteShift = 4, kFaultShift = 26, kOriginShift = 30;
  // A word below this has at most a sink.
  static constexpr Word kLeast = 1U << kSiteShift;
  static constexpr Word kFaultAndSite = (1U << kOriginShift) - kLeast;

  static constexpr Word least_with(Origin origin) {
    return static_cast<Word>(origin) << kOriginShift;
  }
  static constexpr Tag of(Fault fault, Id site, Origin origin = Origin::Undefined) {
    return {least_with(origin) | static_cast<Word>(fault) << kFaultShift | site << kSiteShift};
  }

  constexpr Origin origin() const { return static_cast<Origin>(word >> kOriginShift); }
  constexpr Fault fault() const { return static_cast<Fault>(word >> kFaultShift & 15); }
  constexpr Id site() const { return word >> kSiteShift & kMaxIdBound; }
  constexpr Sink sink() const { return static_cast<Sink>(word & (kLeast - 1)); }

  Word word = 0;
};

inline constexpr std::size_t kMaxOperands = 3;

// A hash table in host memory. The invocation that claims a key writes its entry; all count.
struct FaultTable {
  static constexpr Word kSize = 4096;
  static constexpr Word kProbes = 8;
  // In Entry::flags, above the stage.
  static constexpr Word kHasOperands = 1U << 8, kWritten = 1U << 9;

  struct Entry {
    std::uint64_t hash() const { return std::uint64_t{hash_high} << 32 | hash_low; }

    Word hash_low;  // Of the application's module.
    Word hash_high;
    Word code;  // The low half of the hash of the code that was instrumented, after any patches.
    Word tag;
    Word flags;
    Word operands[kMaxOperands];  // As 32-bit floats or integers.
  };

  Word keys[kSize];  // Zero is free.
  Word counts[kSize];
  Entry entries[kSize];
};

}  // namespace shadermend
