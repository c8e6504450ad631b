// Standard input, where that is a terminal.
#pragma once

namespace shadermend {

// It is one, and this process may read it.
bool is_in_foreground();
// It is one, and reading it would stop this process.
bool is_in_background();
// So that the shell does not get it.
void discard_typed_input();

}  // namespace shadermend
