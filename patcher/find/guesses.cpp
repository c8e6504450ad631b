#include "find/guesses.hpp"

#include <algorithm>

#include "find/narrowing.hpp"

namespace shadermend::find {
namespace {

// These part three in four pairs of patches; trying each alone parts the rest.
constexpr std::size_t kHalvesToTry = 4;

Indices operator+(Indices some, const Indices& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

}  // namespace

std::vector<Indices> guesses(const Indices& patches, const std::vector<Risk>& risks,
                             const Indices& breakers) {
  const auto with_risk = [&](Risk risk) {
    Indices some = patches;
    std::erase_if(some, [&](std::size_t patch) {
      return risks[patch] != risk || std::ranges::count(breakers, patch) != 0;
    });
    return some;
  };
  const Indices neutral = with_risk(Risk::Neutral);
  const Indices mild = with_risk(Risk::ChangesValues);
  const Indices moving = with_risk(Risk::MovesPicture);

  std::vector<Indices> sets;
  const auto add = [&](Indices set) {
    std::ranges::sort(set);
    if (!set.empty() && std::ranges::count(sets, set) == 0) sets.push_back(std::move(set));
  };
  // One patch is enough.
  add(neutral);
  add(mild);
  for (const std::size_t patch : moving + mild) add({patch});
  // It takes several, of different kinds.
  add(neutral + mild);
  add(neutral + mild + moving);
  // A neutral one spoils the run, in a way that looks like the fault.
  std::vector<Indices> halves = separating_halves(neutral.size());
  halves.resize(std::min(halves.size(), kHalvesToTry));
  for (const Indices& half : halves) add(picked(neutral, half));
  // It takes two, and a third spoils the run.
  for (const std::size_t patch : moving + mild) add(neutral + Indices{patch});
  for (const std::size_t patch : moving) {
    add(mild + Indices{patch});
    for (const std::size_t other : moving) {
      if (other > patch) add({patch, other});
    }
  }
  for (const Indices* kind : {&neutral, &mild}) {
    for (const std::size_t patch : *kind) {
      Indices others = *kind;
      std::erase(others, patch);
      add(others);
    }
  }
  // Several spoil it.
  for (const std::size_t patch : neutral) add({patch});
  // What looked like a new fault was a second one, behind the first.
  for (const std::size_t patch : breakers) add(neutral + Indices{patch});
  return sets;
}

}  // namespace shadermend::find
