// Containers of complex numbers, or of real pairs (re, im), as the complex views that the transforms take.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/dense/matrix.hpp"
#include "danube/fft/convolution.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::fourier {

/// The real and imaginary parts of a complex vector, or of a real one of pairs, as the two columns of a matrix.
DANUBE_COLD scheduler::view parts_of(const scheduler::view& x) {
  const bool whole = is_complex(x.type);
  return {x.memory,
          real_type(x.type),
          scheduler::shape::of_matrix(whole ? x.extent.rows : x.extent.rows / 2, 2),
          {whole ? 2 * x.at.offset : x.at.offset, 2 * x.at.row_step, whole ? 1 : x.at.row_step}};
}

/// The shape in complex numbers. Pairs run along a vector and along the rows of a matrix.
DANUBE_COLD scheduler::shape complex_shape(const char* operation, element_type type, scheduler::shape extent) {
  require_undistributed(operation, extent);
  if (is_complex(type)) return extent;
  std::size_t& side = extent.rank == 1 ? extent.rows : extent.cols;
  if (side % 2 != 0) {
    fail<std::invalid_argument>("$0 takes real data as pairs (re, im), but got $1", {operation, describe(extent)});
  }
  side /= 2;
  return extent;
}

/// Whether each pair lies where a complex number can.
DANUBE_COLD bool holds_complex_numbers(const scheduler::view& x) {
  if (is_complex(x.type)) return true;
  if (x.extent.rank == 1) return x.at.offset % 2 == 0 && x.at.row_step == 1;
  return x.at.offset % 2 == 0 && x.at.col_step == 1 && (x.at.row_step % 2 == 0 || x.extent.rows == 1);
}

/// For a view that `holds_complex_numbers`.
DANUBE_COLD scheduler::view as_complex(const char* operation, const scheduler::view& x) {
  require_undistributed(operation, x.extent);
  if (is_complex(x.type)) return x;
  return {x.memory, complex_type(x.type), complex_shape(operation, x.type, x.extent),
          x.extent.rank == 1 ? scheduler::placement{x.at.offset / 2, 1, 0}
                             : scheduler::placement{x.at.offset / 2, x.at.row_step / 2, 1}};
}

/// The value's own memory if that will do, or else a copy.
DANUBE_COLD scheduler::view complex_input(const char* operation, const scheduler::tree& value) {
  const bool in_place = value->code == scheduler::op::view && holds_complex_numbers(value->value);
  return as_complex(operation, in_place ? value->value : evaluated(value, value->type()));
}

/// Where a result goes: to the target itself if that will do, or else to a temporary that `finish` copies to it.
class complex_output {
 public:
  /// The target must have the shape in complex numbers.
  DANUBE_COLD complex_output(const char* operation, const scheduler::view& target, const scheduler::shape& extent,
                             const context& inputs)
      : target_(target), staged_(target) {
    require_same_shape(operation, extent, complex_shape(operation, target.type, target.extent));
    if (extent.empty()) return;
    scheduler::require_same_context(&inputs, &target.memory.context());
    scheduler::assign(leaf(target), leaf(target));  // refuses a stride of 0
    if (!holds_complex_numbers(target)) stage();
    numbers_ = as_complex(operation, staged_);
  }

  /// Keeps the result out of an input's memory. It may go to the very same entries if `in_place`.
  DANUBE_COLD void avoid(const scheduler::view& input, bool in_place) {
    if (!overlap(input, numbers_) || (in_place && identical(input, numbers_))) return;
    stage();
    numbers_ = as_complex("", staged_);
  }

  /// For a result that sets only some of the entries.
  DANUBE_COLD void keep_entries() const { assign_view(staged_, leaf(target_)); }

  const scheduler::view& numbers() const { return numbers_; }

  DANUBE_COLD void finish() const {
    if (!(staged_.memory == target_.memory)) assign_view(target_, leaf(staged_));
  }

 private:
  void stage() { staged_ = allocate_view(target_.type, target_.extent, target_.memory.context().opencl_context()); }

  scheduler::view target_, staged_, numbers_;
};

/// The tree of an operand that has the precision of `Out`.
template <class Out, class In>
scheduler::tree input_for(const In& in) {
  static_assert(std::is_floating_point_v<real_t<element_t<In>>>, "FFTs need floating-point elements");
  static_assert(std::is_same_v<real_t<element_t<In>>, real_t<element_t<Out>>>,
                "the operands differ in precision; convert with linalg::element_cast<T>");
  return in.as_tree();
}

/// Calls `write` with the view of `out`. An empty `out` is given the shape, and the context of `like`, if that
/// succeeds.
template <class Out, class Write>
void write_result(Out& out, const scheduler::shape& extent, const scheduler::tree& like, const Write& write) {
  if (!out.as_view().extent.empty() || out.is_view()) return write(out.as_target()->value);
  bool by_columns = false;
  if constexpr (rank_v<Out> == 2) by_columns = !out.row_major();
  scheduler::view made = allocate_view(element_type_of<element_t<Out>>(), extent, context_of(*like), by_columns);
  write(made);
  out.own(std::move(made));
}

/// The shape in which elements of the type hold so many complex numbers.
DANUBE_COLD scheduler::shape stored_shape(element_type type, scheduler::shape extent) {
  if (!is_complex(type)) (extent.rank == 1 ? extent.rows : extent.cols) *= 2;
  return extent;
}

/// As `write_result`, for as many complex numbers as `like` has.
template <class Out, class Write>
void write_like(const char* operation, Out& out, const scheduler::tree& like, const Write& write) {
  const scheduler::shape numbers = complex_shape(operation, like->type(), like->extent());
  write_result(out, stored_shape(element_type_of<element_t<Out>>(), numbers), like, write);
}

}  // namespace danube::detail::fourier
DANUBE_COLD_END
