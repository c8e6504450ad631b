// Lets the host paint or hide a shader in command buffers that are already recorded.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "pass/context.hpp"

namespace shadermend {

// What the shader reads. All zeros is off. The host may write it at any time; work that is running
// may then show a mixture for one frame.
struct alignas(16) ShaderSwitch {
  enum class Mode : Word { Off, Paint, Hide };

  // From parse_color (spirv/edit/paint.hpp). Keep it zero unless painting: a driver may give it to
  // the channels that the shader leaves undefined.
  std::array<float, 4> color{};
  Mode mode = Mode::Off;
};

struct Switched {
  std::vector<Word> words;  // Empty if no mode would change anything.
  // Why Mode::Hide does less than the patch `hide`, which then needs a new pipeline; or empty.
  std::string hide_limit;
  PipelineParts depends_on;
};

// `words` may be patched already. `address` is that of a ShaderSwitch, and the device needs
// bufferDeviceAddress. Throws Malformed and Declined.
Switched add_switch(Words words, std::uint64_t address, const Context& context);

}  // namespace shadermend
