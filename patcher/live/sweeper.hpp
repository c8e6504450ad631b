#pragma once

namespace shadermend::live {

// An application that is killed cannot remove its socket. This starts a process that does, once
// this one has ended, whatever program it has become by then. It is no child of this one. If it
// cannot start, the next command removes the socket.
void start_sweeper();

}  // namespace shadermend::live
