#include "os/user_variables.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>

namespace shadermend {
namespace {

constexpr std::array kUserVariableNames{
    "HOME",          "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
    "XDG_DATA_HOME", "XDG_DATA_DIRS",  "LD_LIBRARY_PATH"};

struct KeptVariables {
  std::array<std::string, kUserVariableNames.size()> values;
  const KeptVariables* earlier = nullptr;  // Never freed, since a thread may be reading it.
};

constinit std::atomic<const KeptVariables*> kept_variables = nullptr;

std::string trusted_value(const char* name) {
  const char* const value = ::secure_getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

const char* name_of(UserVariable variable) {
  return kUserVariableNames.at(static_cast<std::size_t>(variable));
}

std::string user_variable(UserVariable variable) {
  const KeptVariables* const kept = kept_variables;
  return kept != nullptr ? kept->values.at(static_cast<std::size_t>(variable))
                         : trusted_value(name_of(variable));
}

void keep_user_variables() {
  auto now = std::make_unique<KeptVariables>();
  for (std::size_t at = 0; at < kUserVariableNames.size(); ++at) {
    now->values[at] = trusted_value(kUserVariableNames[at]);
  }
  now->earlier = kept_variables;
  while (now->earlier == nullptr || now->earlier->values != now->values) {
    if (!kept_variables.compare_exchange_strong(now->earlier, now.get())) continue;
    [[maybe_unused]] const KeptVariables* const for_ever = now.release();
    return;
  }
}

}  // namespace shadermend
