#include "os/terminal.hpp"

#include <termios.h>
#include <unistd.h>

namespace shadermend {

bool is_in_foreground() { return ::isatty(STDIN_FILENO) != 0 && !is_in_background(); }

bool is_in_background() {
  const pid_t group = ::tcgetpgrp(STDIN_FILENO);
  return group > 0 && group != ::getpgrp();
}

void discard_typed_input() {
  if (is_in_foreground()) ::tcflush(STDIN_FILENO, TCIFLUSH);
}

}  // namespace shadermend
