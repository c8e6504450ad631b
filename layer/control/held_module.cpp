#include "control/held_module.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace shadermend::layer {

HeldModule::HeldModule(std::string_view bytes)
    : descriptor_(::memfd_create("shadermend-edit", MFD_CLOEXEC)) {
  if (descriptor_ >= 0 && write_all_without_signal(descriptor_, bytes)) return;
  const int error = errno;
  if (descriptor_ >= 0) ::close(descriptor_);
  throw std::system_error(error, std::generic_category(), "cannot hold the edited shader");
}

HeldModule::~HeldModule() { ::close(descriptor_); }

void HeldModule::become(const HeldModule& other) const {
  if (::dup3(other.descriptor_, descriptor_, O_CLOEXEC) >= 0) return;
  throw std::system_error(errno, std::generic_category(), "cannot hold the edited shader");
}

}  // namespace shadermend::layer
