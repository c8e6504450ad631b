#pragma once

#include <set>

#include "live/client.hpp"

namespace shadermend::live {

// Finds an application again after it has been restarted.
class Successors {
 public:
  // Other applications that run now are none, whatever their names.
  Successors(const Client& first, const Signals& signals);

  // It hardly waits.
  std::optional<Client> look() const;

 private:
  const Signals& signals_;
  std::string exe_;
  std::set<Path> others_;
};

}  // namespace shadermend::live
