// Restarted GMRES, for any regular matrix (Y. Saad and M. Schultz, 1986), and its flexible form for preconditioners
// that change from call to call (Y. Saad, 1993). The preconditioner is applied from the right.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/dense/orthogonal_basis.hpp"
#include "danube/solvers/hessenberg.hpp"
#include "danube/solvers/scalar_formulas.hpp"
#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class T, bool Flexible>
class gmres_method;

}  // namespace detail

namespace linalg {

class gmres_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::gmres_method<T, false>;

  gmres_tag(double tolerance = 1e-10, std::size_t max_iterations = 300, std::size_t krylov_dim = 20)
      : solver_tag(tolerance, max_iterations), krylov_dim_(positive("the Krylov dimension", krylov_dim)) {}

  std::size_t krylov_dim() const { return krylov_dim_; }
  std::size_t max_restarts() const { return max_iterations() == 0 ? 0 : (max_iterations() - 1) / krylov_dim_; }

 private:
  std::size_t krylov_dim_;
};

/// Keeps twice as many vectors as GMRES.
class fgmres_tag : public gmres_tag {
 public:
  template <class T>
  using method = danube::detail::gmres_method<T, true>;
  using gmres_tag::gmres_tag;
};

template <class Vector>
class gmres_solver : public iterative_solver<Vector, gmres_tag> {
 public:
  using iterative_solver<Vector, gmres_tag>::iterative_solver;
};

template <class Vector>
using fgmres_solver = iterative_solver<Vector, fgmres_tag>;

}  // namespace linalg

namespace detail {

/// The device runs ahead with Arnoldi steps. When the host looks, it takes in their columns of the Hessenberg matrix up
/// to the one that meets the target, and ignores the rest.
template <class T, bool Flexible>
class gmres_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::system_;
  using typename base::real;

 public:
  static constexpr bool interleaves = false;

  gmres_method(const linear_system<T>& system, workspace& memory, const linalg::gmres_tag& tag)
      : base(system, memory), dim_(dimension(system, tag)) {}

  void start(real shrink, const typename base::state& first) override {
    now_ = first;
    enqueued_ = 0;
    problem_.reset(first.residual);
    fuse(let(r_) *= shrink, let(inverse_norm_) = 1 / first.residual);
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    if (dim_ == 0) return;
    add_step(0);
    for (steps* list : {&products_[0], &subtractions_[0]}) list->rehearse(batch);
  }

  steps& steps_of(std::size_t k, half which) override {
    if (k == products_.size()) add_step(k);
    return (which == half::first ? products_ : subtractions_)[k];
  }

  void between_halves(std::size_t k) override {
    vector_base<T> coefficients(hessenberg_.handle(), k + 1, column_start(k), 1);
    v_.project(k % 2 == 0 ? w_ : r_, coefficients);
    enqueued_ = k + 1;
  }

  typename base::state look() override {
    const std::size_t first = column_start(problem_.size());
    std::vector<T> columns(column_start(enqueued_) - first);
    backend::memory_read(hessenberg_.handle(), first * sizeof(T), columns.size() * sizeof(T), columns.data());
    while (problem_.size() < enqueued_ && now_.running != 0) {
      now_.healthy = problem_.append(columns.data() + (column_start(problem_.size()) - first));
      now_.best_iteration = now_.iterations = static_cast<real>(problem_.size());
      now_.best_residual = now_.residual = problem_.residual();
      now_.running = now_.healthy != 0 && now_.residual > now_.target;
    }
    return now_;
  }

  typename base::correction_type correction(std::size_t iterations) override {
    vector_base<T> y(coefficients_.handle(), iterations, coefficients_.start(), 1);
    upload(y.as_view(), problem_.solution().data());
    if (keeps_images()) return typename base::correction_type(z_.combination(y).as_tree());
    return typename base::correction_type(system_.M(v_.combination(y)).as_tree());
  }

  std::size_t cycle_length() const override { return dim_; }
  bool minimises_residual() const override { return true; }
  bool has_iterates() const override { return false; }

 private:
  static std::size_t dimension(const linear_system<T>& system, const linalg::gmres_tag& tag) {
    const std::size_t most =
        system.all_unknowns() < tag.max_iterations() ? system.all_unknowns() : tag.max_iterations();
    return tag.krylov_dim() < most ? tag.krylov_dim() : most;
  }

  bool keeps_images() const { return Flexible && !system_.M.is_identity(); }

  orthogonal_basis<T> new_basis(std::size_t capacity) const {
    const scheduler::shape room = orthogonal_basis<T>::room_for(r_.size(), capacity);
    return {this->memory_.take(element_type_of<T>(), room, workspace::need::apart), r_.size(), capacity,
            system_.row_spread};
  }

  // Column k has k + 2 entries.
  std::size_t column_start(std::size_t k) const { return hessenberg_.start() + k * (k + 3) / 2; }

  // The unscaled next vector alternates between r and w, so that the product can scale it as it reads it.
  void add_step(std::size_t k) {
    vector<T>&from = k % 2 == 0 ? r_ : w_, &next = k % 2 == 0 ? w_ : r_;
    steps product, subtraction;
    product.add(let(v_[k]) = inverse_norm_ * from);
    if (keeps_images()) {
      product.add(let(z_[k]) = system_.M(v_[k])).add(let(next) = system_.A(z_[k]));
    } else if (system_.M.is_identity()) {
      product.add(let(next) = system_.A(v_[k]));
    } else {
      product.add(let(image_) = system_.M(v_[k])).add(let(next) = system_.A(image_));
    }
    scalar<T> below(hessenberg_.handle(), column_start(k) + k + 1);
    subtraction.add(let(next) -= v_.combination(vector_base<T>(hessenberg_.handle(), k + 1, column_start(k), 1)));
    subtraction.add(let(below) = linalg::norm_2(next))
        .add(let(inverse_norm_) = inverse_or_zero(linalg::element_real(below)));
    products_.push_back(std::move(product));
    subtractions_.push_back(std::move(subtraction));
  }

  std::size_t dim_, enqueued_ = 0;
  orthogonal_basis<T> v_ = new_basis(dim_), z_ = new_basis(keeps_images() ? dim_ : 0);
  vector<T> w_ = this->new_vector(), image_ = this->image_of(w_);
  vector<T> hessenberg_ = this->memory_.template new_numbers<T>(dim_ * (dim_ + 3) / 2);
  vector<T> coefficients_ = this->memory_.template new_numbers<T>(dim_);
  scalar<real> inverse_norm_ = this->new_real();
  std::vector<steps> products_, subtractions_;
  hessenberg_problem<T> problem_;
  typename base::state now_{};
};

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
