#include <viennacl/ocl/backend.hpp>

#ifndef VIENNACL_WITH_OPENCL
#error "the package must define VIENNACL_WITH_OPENCL"
#endif

int main() {
  const danube::ocl::device& device = viennacl::ocl::current_device();
  std::cout << device.name() << '\n';  // <iostream> comes with any ViennaCL header
}
