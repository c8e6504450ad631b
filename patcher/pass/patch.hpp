// How a patch describes itself. Descriptions are constants: the layer runs no static constructors.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "pass/context.hpp"
#include "spirv/binary/summary.hpp"

namespace shadermend {

class Pass;
class PatchConfig;

template <class T, std::size_t Capacity>
class ShortList {
 public:
  constexpr ShortList() = default;
  constexpr ShortList(std::initializer_list<T> items) {
    for (const T& item : items) items_.at(size_++) = item;
  }
  template <std::size_t Size>
  constexpr ShortList(const std::array<T, Size>& items) {
    for (const T& item : items) items_.at(size_++) = item;
  }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return items_.data() + size_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }

 private:
  std::array<T, Capacity> items_{};
  std::size_t size_ = 0;
};

enum class OptionType : std::uint8_t {
  Boolean,
  Integer,  // From min to max.
  Real,     // From min to max.
  Keyword,  // One of `keywords`.
  Text,     // Patch::check judges it.
  Module,   // The path of a SPIR-V file.
};

struct Option {
  std::string_view name;
  OptionType type = OptionType::Text;
  std::string_view summary;
  std::string_view fallback;  // The default; empty if there is none.
  bool required = false;
  double min = 0;
  double max = 0;
  std::string_view keywords;  // Separated by '|'.
  // The patch can be given once for each value of this option.
  bool names_subject = false;
};

enum class Group : std::uint8_t {
  Main,
  Emulations,
  Floats,
  Integers,
  Memory,
  Stages,
  Control,
  Commands,
  Finding,
  Defects,
};
inline constexpr auto kGroupNames = std::to_array<std::string_view>({
    "The main three",
    "Translator emulations",
    "Floats",
    "Integers",
    "Memory",
    "Stages",
    "Control",
    "Commands and pipelines",
    "Finding a shader",
    "Simulated defects",
});

struct Patch {
  std::string_view name;
  Group group = Group::Main;
  // A correct program on a correct driver stays correct.
  bool neutral = false;

  // For `shadermend list` and docs/reference/patches.md, in whole sentences. The symptoms that it
  // is for are in patches/symptoms.cpp.
  std::string_view summary;   // What it does, in one line.
  std::string_view mends;     // What a user sees without it, and why.
  std::string_view cost;      // What it adds to the shader.
  std::string_view declines;  // When it declines or leaves something alone; empty if never.
  ShortList<Option, 4> options;

  // It runs on a module that has one of `stages` and, if any are listed, one of `triggers`.
  Stages stages = Stages::all();
  ShortList<Enumerant, 24> triggers;
  // The driver must not see the triggers, so it runs again if a later patch adds one.
  bool eliminates = false;
  // What the layer should enable for it, where the device can.
  Features wants;

  // Optional. Throws BadPatchConfig for options that their types alone do not rule out.
  void (*check)(const PatchConfig&) = nullptr;
  void (*run)(Pass&) = nullptr;
  // In place of `run`, for the first patch in the order: makes the whole module anew, or throws
  // Declined. That takes milliseconds and another process, so a survey of all patches skips it.
  std::vector<Word> (*remake)(Words) = nullptr;

  bool concerns(const ModuleSummary& summary) const {
    return stages.has_any(summary.stages) && (triggers.empty() || summary.has_any(triggers));
  }
};

}  // namespace shadermend
