// The parameters that the matrix product uses on a device.
#pragma once

#include "danube/device_specific/templates/builtin_products.hpp"

namespace danube::device_specific {

DANUBE_COLD template_parameters product_parameters(const ocl::device& device, expression_type kind, element_type type,
                                                   product_shape shape) {
  return builtin_database::for_product(device, kind, type, shape);
}

}  // namespace danube::device_specific
