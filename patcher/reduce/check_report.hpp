// The bug report of one of probe's checks.
#pragma once

#include "probe/probe.hpp"
#include "reduce/bug_report.hpp"

namespace shadermend::reduce {

// `command` runs that check alone. The shaders' files are named CHECK.STAGE.spv.
BugReport report_on_check(const probe::Finding& finding, const probe::Report& probe,
                          const std::string& command);

}  // namespace shadermend::reduce
