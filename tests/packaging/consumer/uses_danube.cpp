#include <danube/dense/vector.hpp>

#if __has_include(<viennacl/danube_prelude.hpp>) && !defined(VIENNACL_WITH_OPENCL)
#error "danube alone must not shadow an installed ViennaCL"
#endif

int main() {
  const danube::vector<float> x = danube::scalar_vector<float>(4, 2);
  const float total = danube::linalg::sum(x);
  return total == 8 ? 0 : 1;
}
