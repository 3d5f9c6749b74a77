// Turns OpenCL C into a built program, through the cache on disk.
#pragma once

#include <string>
#include <vector>

#include "danube/ocl/context_state.hpp"
#include "danube/ocl/observer.hpp"

namespace danube::ocl::detail {

DANUBE_COLD std::string build_log(cl_program program, cl_device_id id) {
  std::size_t size = 0;
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log;
  log.resize(size);
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  return log;
}

DANUBE_COLD handle<cl_program> compile(context_state& owner, const cl_device_id* ids, cl_uint count,
                                       const std::string& source, const std::string& options, int tries = 4) {
  const char* characters = source.c_str();
  cl_int status = CL_SUCCESS;
  handle<cl_program> program(clCreateProgramWithSource(owner.native, 1, &characters, nullptr, &status), owner.self);
  check(status, "creating a program");
  status = clBuildProgram(program, count, ids, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    // PoCL fails now and then, without a word from its compiler, if another process is caching the same program.
    if (tries > 1 && std::strstr(build_log(program, *ids).c_str(), "error") == nullptr)
      return compile(owner, ids, count, source, options, tries - 1);
    std::string message;
    for (cl_uint i = 0; i < count; ++i) {
      append(message, "building a program for $0 with the options \"$1\" failed:\n$2\n",
             {device(ids[i]).name(), options, build_log(program, ids[i]).c_str()});
    }
    fail<build_program_failure>("$0The source is:\n$1", {message, source});
  }
  check(status, text("building a program with the options \"$0\"", {options}).c_str());
  return program;
}

/// A null handle if there is no binary or the driver refuses it.
DANUBE_COLD handle<cl_program> load_binary(context_state& owner, cl_device_id id, const std::string& binary,
                                           const std::string& options) {
  const std::size_t size = binary.size();
  if (size == 0) return {};
  auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  handle<cl_program> program(clCreateProgramWithBinary(owner.native, 1, &id, &size, &bytes, nullptr, nullptr),
                             owner.self);
  if (program.get() == nullptr || clBuildProgram(program, 1, &id, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    return {};
  }
  return program;
}

/// The binary of a program that was built for one device only; empty if the driver gives none.
DANUBE_COLD std::string binary_of(cl_program program) {
  constexpr std::size_t most_devices = 64;
  std::size_t sizes[most_devices] = {}, length = 0, total = 0;
  std::string binary;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &length) != CL_SUCCESS) return binary;
  for (const std::size_t size : sizes) total += size;
  binary.resize(total);
  char* places[most_devices] = {};
  bool single = false;
  for (std::size_t i = 0; i < most_devices; ++i) {
    places[i] = binary.data();
    single |= sizes[i] == total;
  }
  if (!single || clGetProgramInfo(program, CL_PROGRAM_BINARIES, length, places, nullptr) != CL_SUCCESS) binary.clear();
  return binary;
}

/// Builds for `count` devices of an opened context. No lock is held meanwhile.
DANUBE_COLD handle<cl_program> build(context_state& owner, const cl_device_id* ids, cl_uint count,
                                     const std::string& source, const std::string& options) {
  const observed told({activity::build});
  const std::string prefix = owner.effective_cache_path();
  // The key cannot tell when an included file has changed.
  const bool cached = count == 1 && !prefix.empty() && std::strstr(source.c_str(), "include") == nullptr;
  const cache_entry entry(prefix, device(*ids), options, source);
  handle<cl_program> program;
  // CPU drivers compile again at a kernel's first launch, so during exit even their binaries are of no use.
  const bool too_late = compilers_gone.load();
  if (cached && !(too_late && device(*ids).is_cpu())) program = load_binary(owner, *ids, entry.load(), options);
  if (program.get() == nullptr) {
    if (too_late) {
      fail<compiler_not_available>(
          "a new kernel is needed while the program exits, after the OpenCL driver has shut its compiler down: run "
          "the same operation once before exit");
    }
    program = compile(owner, ids, count, source, options);
    // For a binary PoCL compiles every kernel once more, which only a program that comes back repays.
    if (cached) entry.store(device(*ids).is_pocl() && !entry.is_known() ? std::string() : binary_of(program));
  }
  drain_before_exit_handlers();
  return program;
}

DANUBE_COLD handle<cl_kernel> create_kernel(const handle<cl_program>& program, const char* name) {
  cl_int status = CL_SUCCESS;
  handle<cl_kernel> kernel(clCreateKernel(program, name, &status), &program.context());
  if (status == CL_INVALID_KERNEL_NAME) fail<kernel_not_found>("the program has no kernel named \"$0\"", {name});
  check(status, "creating a kernel");
  return kernel;
}

/// The most items of the kernel's one-dimensional groups. Its registers can make that less than the device's limit.
DANUBE_COLD std::size_t largest_group(cl_kernel kernel, const device& target) {
  std::size_t most = 0;
  clGetKernelWorkGroupInfo(kernel, target.id(), CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, nullptr);
  return most != 0 && most < target.max_work_group_width() ? most : target.max_work_group_width();
}

}  // namespace danube::ocl::detail
