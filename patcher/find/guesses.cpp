#include "find/guesses.hpp"

#include <algorithm>
#include <span>

#include "find/narrowing.hpp"

namespace shadermend::find {
namespace {

// These part three in four pairs of patches; trying each alone parts the rest.
constexpr std::size_t kHalvesToTry = 4;
constexpr std::size_t kFirstMildSet = 16;

Indices operator+(Indices some, const Indices& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

}  // namespace

std::vector<Indices> guesses(const Indices& patches, const Ranking& ranking,
                             const Indices& breakers) {
  const auto with_risk = [&](Indices some, Risk risk) {
    std::erase_if(some, [&](std::size_t patch) {
      return ranking.risks[patch] != risk || std::ranges::count(patches, patch) == 0 ||
             std::ranges::count(breakers, patch) != 0;
    });
    return some;
  };
  const Indices neutral = with_risk(patches, Risk::Neutral);
  const Indices mild = with_risk(patches, Risk::ChangesValues);
  const Indices moving = with_risk(patches, Risk::MovesPicture);

  std::vector<Indices> sets;
  const auto add = [&](Indices set) {
    std::ranges::sort(set);
    if (!set.empty() && std::ranges::count(sets, set) == 0) sets.push_back(std::move(set));
  };
  // What looked like a new fault was a second one, behind the first.
  const auto add_breakers = [&](bool movers) {
    for (const std::size_t patch : breakers) {
      if ((ranking.risks[patch] == Risk::MovesPicture) == movers) add(neutral + Indices{patch});
    }
  };
  // The symptom says which.
  for (const std::size_t patch : with_risk(ranking.preferred, Risk::MovesPicture)) add({patch});
  if (ranking.is_live) {
    add(neutral + mild);
    if (ranking.is_spoilt_by_all) {
      add(neutral);
      add(mild);
    }
    for (const std::size_t patch : moving) add({patch});
  }
  add(with_risk(ranking.preferred, Risk::Neutral) +
      with_risk(ranking.preferred, Risk::ChangesValues));
  // One patch is enough.
  add(neutral);
  // Each set comes a run later than the last, and takes a run less to halve.
  for (std::size_t from = 0, size = kFirstMildSet; from < mild.size() && size != 0; size /= 2) {
    const auto part = std::span(mild).subspan(from, std::min(size, mild.size() - from));
    add({part.begin(), part.end()});
    from += size;
  }
  add(mild);
  for (const std::size_t patch : mild) add({patch});
  // It takes several, of different kinds.
  add(neutral + mild);
  // A neutral one spoils the run, in a way that looks like the fault.
  std::vector<Indices> halves = separating_halves(neutral.size());
  halves.resize(std::min(halves.size(), kHalvesToTry));
  for (const Indices& half : halves) add(picked(neutral, half));
  // It takes two, and a third spoils the run.
  for (const std::size_t patch : mild) add(neutral + Indices{patch});
  for (const Indices* kind : {&neutral, &mild}) {
    for (const std::size_t patch : *kind) {
      Indices others = *kind;
      std::erase(others, patch);
      add(others);
    }
  }
  // Several spoil it.
  for (const std::size_t patch : neutral) add({patch});
  add_breakers(false);

  // A user who had seen the whole picture move would have said so.
  for (const std::size_t patch : moving) add({patch});
  add(neutral + mild + moving);
  for (const std::size_t patch : moving) {
    add(neutral + Indices{patch});
    add(mild + Indices{patch});
    for (const std::size_t other : moving) {
      if (other > patch) add({patch, other});
    }
  }
  add_breakers(true);
  return sets;
}

}  // namespace shadermend::find
