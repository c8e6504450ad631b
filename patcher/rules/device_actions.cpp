#include "rules/device_actions.hpp"

#include "base/text.hpp"
#include "rules/driver.hpp"

namespace shadermend {

std::string actions_text(const DeviceActions& actions) {
  std::vector<std::string> parts;
  for (const auto* names : {&actions.hidden_extensions, &actions.hidden_features}) {
    if (!names->empty()) parts.push_back("hiding " + joined(*names));
  }
  if (actions.reported_vendor)
    parts.push_back("reporting the vendor " + vendor_name(*actions.reported_vendor));
  return joined(parts, " and ");
}

}  // namespace shadermend
