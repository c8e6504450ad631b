// The code that hands an invocation's latched faults to the host, once, as the invocation ends.
#pragma once

#include "instrument/latches.hpp"

namespace shadermend {

struct ReportHeader {
  std::uint64_t table_address = 0;
  std::uint64_t hash = 0;
  Word code = 0;
};

// The last step: it also lists the latches' variables in the entry points.
void add_reports(Latches& latches, const ReportHeader& header);

}  // namespace shadermend
