// Distributed matrices that are given only by their product.
#pragma once

#include <functional>
#include <utility>

#include "danube/mpi/distributed_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {

/// A square operator. All ranks call `apply(x, y)` together, with distributed vectors; it must set all of y.
template <class T>
class matrix_free : public detail::distributed_matrix<T> {
 public:
  using function = std::function<void(const vector<T>& x, vector<T>& y)>;

  matrix_free(const partition& rows, function apply)
      : detail::distributed_matrix<T>(rows, rows), call_(detail::make_counted<call>(std::move(apply))) {}

  // For the library

  scheduler::tree times(const scheduler::tree& x) const {
    require_same_shape("prod", this->column_shape(), x->extent());
    return branch(scheduler::op::computed, x->type(), x->extent(), x, {}, {}, call_);
  }

  detail::linear_map<T> as_map() const {
    const auto apply = [](const void* held, const scheduler::tree& x) {
      return static_cast<const matrix_free*>(held)->times(x);
    };
    return {this, apply, true};
  }

 private:
  struct call final : detail::user_computation<T> {
    explicit call(function given) : apply(std::move(given)) {}
    void run(const vector<T>& x, vector<T>& y) const override { apply(x, y); }
    function apply;
  };

  detail::counted_ptr<const call> call_;
};

}  // namespace danube::mpi
DANUBE_COLD_END
