#pragma once

#include <vector>

#include "spirv/binary/id_map.hpp"

namespace shadermend {

// Links between ids, such as from a function to its callers.
class IdGraph {
 public:
  explicit IdGraph(IdSpace space) : space_(space), first_(space), links_(space.workspace) {}

  SHADERMEND_INLINE void link(Id from, Id to) {
    Word& first = first_[from];
    links_.push_back({to, first});
    first = static_cast<Word>(links_.size());
  }

  // The latest link first.
  template <class Visit>
  void for_each_target(Id from, Visit visit) const {
    for (Word at = first_.get(from); at != 0; at = links_[at - 1].next) visit(links_[at - 1].to);
  }

  // The starts and all that they lead to, each once.
  std::vector<Id> reached_from(const std::vector<Id>& starts) const {
    std::vector<Id> reached;
    IdMap seen(space_);
    const auto visit = [&](Id id) {
      if (seen[id]++ == 0) reached.push_back(id);
    };
    for (const Id start : starts) visit(start);
    for (std::size_t done = 0; done < reached.size(); ++done) for_each_target(reached[done], visit);
    return reached;
  }

 private:
  struct Link {
    Id to;
    Word next;
  };
  IdSpace space_;
  IdMap first_;  // As Link::next: one more than a position in links_, or 0.
  SmallVector<Link, 0> links_;
};

}  // namespace shadermend
