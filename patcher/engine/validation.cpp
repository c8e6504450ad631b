#include "engine/validation.hpp"

#include <pthread.h>

#include <csignal>
#include <exception>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/depth_limits.hpp"
#include "spirv/binary/module_file.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kValidatorStackBytes = std::size_t{16} << 20;

struct ValidatorCall {
  Words words;
  Features features;
  std::optional<std::string> complaint;
  std::exception_ptr failure;
};

void* validate(void* argument) {
  ValidatorCall& call = *static_cast<ValidatorCall*>(argument);
  try {
    call.complaint = validation_error(call.words, call.features);
  } catch (...) {
    call.failure = std::current_exception();
  }
  return nullptr;
}

// Signals are blocked in the new thread: the application's handlers do not expect it.
bool run_on_own_thread(ValidatorCall& call) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, kValidatorStackBytes);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, validate, &call) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started && pthread_join(thread, nullptr) == 0;
}

}  // namespace

std::optional<std::string> validator_complaint(Words words, Features features) {
  if (std::optional<std::string> complaint = tools_limit_complaint(words)) return complaint;
  ValidatorCall call{words, features};
  if (!run_on_own_thread(call)) throw std::bad_alloc();
  if (call.failure) std::rethrow_exception(call.failure);
  if (!call.complaint) return std::nullopt;
  std::vector<std::string_view> lines = split(*call.complaint, "\n");
  for (std::string_view& line : lines) line = trimmed(line);
  return joined(lines, " ");
}

std::vector<Word> read_valid_module(const Path& path, Features features) {
  // A pipe or a terminal would hang the application.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) throw FileError(path, "not a plain file");
  std::vector<Word> words = read_module(path);
  if (const std::optional<std::string> complaint = validator_complaint(words, features)) {
    throw FileError(path, "invalid SPIR-V: " + *complaint);
  }
  return words;
}

}  // namespace shadermend
