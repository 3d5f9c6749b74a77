// The parameters of the templates that the generator fills: element-wise statements, reductions and sums of rows.
#pragma once

#include "danube/device_specific/templates/stored_profile.hpp"
#include "danube/device_specific/templates/validation.hpp"

namespace danube::device_specific {

inline constexpr int loop_template_count = MATRIX_PRODUCT_NN_TYPE;

/// An item of a loop takes as many entries as have `depth` bytes of operands, up to `tile_0`: enough loads in flight to
/// fill the memory bus, and no more, since each takes time to compile. In a sum of rows it takes `tile_0`.
inline template_parameters builtin_loop_parameters(const profile& device, expression_type kind) {
  const bool cpu = device.is_cpu();
  template_parameters given;
  given.local_size_0 = static_cast<std::uint32_t>(device.group_size);
  if (kind == ROW_WISE_REDUCTION_Nx_TYPE || kind == ROW_WISE_REDUCTION_Tx_TYPE) {
    given.tile_0 = !cpu ? 8 : kind == ROW_WISE_REDUCTION_Nx_TYPE ? 512 : 32;
    given.groups_per_unit = cpu ? 4 : 8;
  } else {
    given.tile_0 = cpu ? 128 : 4;
    given.depth = kind == REDUCTION_TYPE || kind == MATRIX_AXPY_TYPE ? 64 : 16;
    given.groups_per_unit = 4;
  }
  return given;
}

/// For each template, the stored parameters if they are valid, and the built-in ones otherwise.
DANUBE_COLD void load_loop_parameters(const ocl::device& device, template_parameters (&chosen)[loop_template_count]) {
  const profile shape = choose_profile(device);
  const stored_profile stored(device);
  for (int number = 0; number < loop_template_count; ++number) {
    const auto kind = static_cast<expression_type>(number);
    if (!stored.find(stored_profile::entry_name(kind), chosen[kind]) ||
        rules::for_loops(device, shape, chosen[kind]) != nullptr) {
      chosen[kind] = builtin_loop_parameters(shape, kind);
    }
  }
}

/// This thread's parameters for the context's current device. A tuner may set them to other valid ones.
DANUBE_OUTLINE template_parameters& loop_parameters(const context& ctx, expression_type kind) {
  struct entry {
    cl_device_id device;
    template_parameters of[loop_template_count];
  };
  static thread_local entry known[4];
  const ocl::device& device = ctx.opencl_context().current_device();
  entry* mine = known;
  while (mine < known + 3 && mine->device != nullptr && mine->device != device.id()) ++mine;
  if (mine->device != device.id()) {
    mine->device = nullptr;
    load_loop_parameters(device, mine->of);
    mine->device = device.id();
  }
  return mine->of[kind];
}

}  // namespace danube::device_specific
