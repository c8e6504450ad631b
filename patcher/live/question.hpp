// The socket through which `shadermend answer` reaches an open question. The answer is one message,
// and the reply is kAnswerTaken or the reason why it is not.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace shadermend::live {

inline constexpr std::array<std::string_view, 4> kAnswers{"yes", "no", "skip", "undo"};
inline constexpr std::string_view kAnswerTaken = "taken";
inline constexpr std::size_t kMaxAnswerBytes = 4096;

// Gives it to the one search that asks, or to the one with this pid if that is not 0. Under
// `--live` it returns when the next trial is in force. Throws UsageError if several ask, and
// std::runtime_error if the answer is not taken.
void send_answer(std::string_view answer, unsigned pid);

}  // namespace shadermend::live
