// What a sparse layout gives the kernel generator, so that its product can be a leaf of any vector expression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "danube/backend/launch.hpp"
#include "danube/scheduler/node.hpp"
#include "danube/support/sequence.hpp"

namespace danube::scheduler {

/// A block of OpenCL C that sets `sum[lane]` to row `I` of the product, for `EACH_LANE` of the current tile.
///
/// The block sees the prelude, the element type `T` with `MULTIPLY(a, b)`, the vector's entries `X(j)`, the row count
/// `size`, its own parameters and `local_bytes` of local memory at `staging`. All items of a group enter it together.
class row_loop : public attachment {
 public:
  struct parameter {
    std::string type, name;
    backend::mem_handle memory;
    std::int32_t words[4];
    std::size_t bytes;  ///< Of `words`; 0 for a buffer.
  };

  DANUBE_COLD explicit row_loop(const char* layout) : name(layout) {}
  DANUBE_COLD ~row_loop() override = default;

  const char* name;
  std::string source;
  detail::sequence<parameter> parameters;
  std::size_t local_bytes = 0;
  /// The device memory that the layout takes besides the matrix itself.
  std::size_t packed_bytes = 0;
  /// How many vectors `X` may read before storing its value first is quicker.
  int gathered_vectors = 1;
  /// Tells sources apart in kernel keys.
  std::uint64_t id = 0;
  /// If set, the layout has kernels of its own in place of a loop.
  detail::counted_ptr<const computation> own_kernels;

  DANUBE_OUTLINE bool reads(const backend::mem_handle& memory) const override {
    for (const parameter& given : parameters) {
      if (given.bytes == 0 && overlap(given.memory, memory)) return true;
    }
    return false;
  }

  DANUBE_COLD void set_source(std::string text) {
    source = std::move(text);
    id = std::hash<std::string>()(source);
  }
  DANUBE_COLD void add_buffer(element_type type, const char* called, const backend::mem_handle& memory) {
    parameters.push_back({detail::text("global const $0*", {opencl_name(type)}), called, memory, {}, 0});
  }
  DANUBE_COLD void add_number(const char* type, const std::string& called, const void* value, std::size_t bytes) {
    std::memcpy(parameters.push_back({type, called, {}, {}, bytes}).words, value, bytes);
  }
};

}  // namespace danube::scheduler
