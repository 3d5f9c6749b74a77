// The base of a preconditioner that is one sparse matrix, whose product fuses with a solver's work.
#pragma once

#include "danube/preconditioners/preconditioner_base.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

template <class T>
class stored_inverse {
 public:
  template <class X>
  auto applied_to(const X& r) const {
    return linalg::prod(inverse_, r);
  }

  template <class Vector>
  void apply(Vector& v) const {
    apply_in_place<T>(*this, v, inverse_.context());
  }

 protected:
  void use(const csr_arrays& inverse) {
    inverse_.assign(inverse);
    inverse_.pack();
  }

 private:
  compressed_matrix<T> inverse_;
};

}  // namespace danube::detail
DANUBE_COLD_END
