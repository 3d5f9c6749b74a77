// The parameters that each template uses on a device: tuned ones if they are stored and valid, or else built-in ones.
#pragma once

#include "danube/device_specific/templates/builtin_products.hpp"
#include "danube/device_specific/templates/loop_parameters.hpp"

namespace danube::device_specific {

/// The type and the shape matter to products only.
DANUBE_COLD template_parameters parameters_for(const ocl::device& device, const stored_profile& stored,
                                               expression_type kind, element_type type, product_shape shape) {
  template_parameters tuned;
  if (stored.find(stored_profile::entry_name(kind, type, shape), tuned) &&
      reason_to_refuse(device, kind, type, tuned) == nullptr) {
    return tuned;
  }
  return is_matrix_product(kind) ? builtin_database::for_product(device, kind, type, shape)
                                 : builtin_loop_parameters(choose_profile(device), kind);
}

}  // namespace danube::device_specific
