// An OpenCL command queue.
#pragma once

#include "danube/ocl/handle.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {

class command_queue {
 public:
  command_queue() = default;
  command_queue(ocl::handle<cl_command_queue> queue) : handle_(std::move(queue)) {}

  /// Waits until every command has completed.
  void finish() const { check(clFinish(handle_), "waiting for a queue"); }
  /// Sends the queued commands to the device.
  void flush() const { check(clFlush(handle_), "flushing a queue"); }

  DANUBE_TRIVIAL const ocl::handle<cl_command_queue>& handle() const { return handle_; }
  bool operator==(const command_queue& other) const { return handle_.get() == other.handle_.get(); }
  bool operator!=(const command_queue& other) const { return !(*this == other); }

 private:
  ocl::handle<cl_command_queue> handle_;
};

}  // namespace danube::ocl
DANUBE_COLD_END
