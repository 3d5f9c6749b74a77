#include <complex>
#include <cstddef>

#include "problems/matrices.hpp"
#include "sweep/matrices.hpp"
#include "sweep/sheet.hpp"
#include "sweep/sparse.hpp"
#include "sweep/transforms.hpp"
#include "sweep/vectors.hpp"

namespace sweep {
namespace {

bench::point cube_of(std::size_t nodes) {
  const int side = static_cast<int>(side_of(nodes, 3));
  return {side, side, side};
}

// Work that grows faster than its operands gets smaller ones.
template <class T>
void time_type(sheet& out, std::size_t entries) {
  for (const std::size_t stride : {1U, 2U}) time_vectors<T>(out, entries, stride);
  for (const matrix_form& form : matrix_forms) time_matrices<T>(out, entries, form);
  for (const matrix_form& form : matrix_forms) time_factorizations<T>(out, entries / 2, form);
  time_spectra<T>(out, side_of(entries / 16, 2));
  if constexpr (!is_real<T>) time_transforms(out, entries);
  time_structured<T>(out, entries);
  for (const std::size_t size : {5U, 32U}) time_batches<T>(out, entries, size);
  time_sparse<T>(out, "stencil", bench::diffusion(cube_of(entries / 7), bench::stencil::star), true);
  time_sparse<T>(out, "mesh", bench::tetrahedral_mesh(cube_of(entries / 7), 1), true);
  time_sparse<T>(out, "power law", bench::power_law(entries / 12), false);
}

}  // namespace

void time_operations(sheet& out, std::size_t entries) {
  out.type = "double";
  time_type<double>(out, entries);
  out.type = "complex";
  time_type<std::complex<double>>(out, entries);
}

}  // namespace sweep
