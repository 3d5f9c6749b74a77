// Chooses the tiles of a dense matrix product, and launches it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "danube/device_specific/templates/product_source.hpp"
#include "danube/device_specific/templates/profiles.hpp"
#include "danube/scheduler/view.hpp"

namespace danube::device_specific {

/// A number of any element type, least significant byte first.
struct alignas(16) coefficient {
  unsigned char bytes[16] = {};

  coefficient() = default;
  DANUBE_OUTLINE coefficient(element_type type, std::complex<double> value) {
    if (is_integer(type)) {
      const auto whole = static_cast<std::int64_t>(value.real());
      std::memcpy(bytes, &whole, size_of(type));
    } else if (needs_double(type)) {
      std::memcpy(bytes, &value, size_of(type));
    } else {
      const std::complex<float> rounded(value);
      std::memcpy(bytes, &rounded, size_of(type));
    }
  }

  void negate(element_type type) {
    if (is_integer(type)) {
      std::uint64_t whole = 0;
      std::memcpy(&whole, bytes, sizeof whole);
      whole = 0 - whole;
      std::memcpy(bytes, &whole, sizeof whole);
    } else {
      const std::size_t part = size_of(real_type(type));
      for (std::size_t end = part; end <= size_of(type); end += part) bytes[end - 1] ^= 0x80U;
    }
  }
};

/// C = alpha A B + beta D for each member of a batch, as the kernels' `problem`.
struct product_problem {
  /// For A, C and D a line is a row, and for B a column.
  struct strides {
    std::size_t offset = 0, line_step = 0, step = 0, batch_step = 0;
    void transpose() { std::swap(line_step, step); }
  };

  coefficient alpha, beta;
  strides a, b, c, d;
  std::size_t rows = 0, cols = 0, depth = 0;
  std::size_t span = 0, part_step = 0, part_of_workspace = 0;
  std::uint32_t row_tiles = 0, col_tiles = 0, parts = 1, tiles = 0, tile_rows = 0, tile_cols = 0;
  std::int32_t side = 0, has_addend = 0, a_sign = 1, b_sign = 1;
};
static_assert(sizeof(product_problem) == 256, "the kernels' struct has this size");

class matrix_product {
 public:
  /// C is not empty. It shares no entry with A or B, nor with D unless it is D.
  DANUBE_OUTLINE matrix_product(element_type type, const product_problem& problem, std::size_t batch,
                                const backend::mem_handle& A, const backend::mem_handle& B,
                                const backend::mem_handle& C, const backend::mem_handle& D)
      : type_(type),
        p_(problem),
        batch_(batch),
        A_(&A),
        B_(&B),
        C_(C),
        D_(D),
        context_(C.context()),
        device_(profile_of(context_)) {
    // A CPU's registers lie along the rows, so it would waste them on a few.
    const bool is_thin = device_.is_cpu() && (p_.rows < 12 || p_.cols < 12);
    if (is_thin || p_.rows == 1 || p_.cols == 1 ? p_.rows < p_.cols : p_.c.step < p_.c.line_step) transpose();
    kind_ = static_cast<expression_type>(MATRIX_PRODUCT_NN_TYPE + (lies_along_depth(p_.a, p_.rows) ? 1 : 0) +
                                         (lies_along_depth(p_.b, p_.cols) ? 0 : 2));
  }

  expression_type kind() const { return kind_; }

  /// With the device's parameters for the shape that suits best.
  DANUBE_OUTLINE void run() {
    const template_parameters* const choices = parameters_of_device();
    const template_parameters* best = choices;
    if (!device_.is_cpu()) {
      double least = duration(*best, parts_for(*best));
      const template_parameters* const shallow = choices + product_shape_count;
      for (const template_parameters* other = choices + 1; other <= shallow; ++other) {
        if (other == shallow && p_.depth > shallow->depth) break;
        const double time = duration(*other, parts_for(*other));
        if (time < least) least = time, best = other;
      }
    }
    run(*best);
  }

  /// With parameters that are valid for the device, the type and `kind()`.
  DANUBE_OUTLINE void run(const template_parameters& given) {
    const std::size_t parts = device_.is_cpu() ? cut_for_cpu(given) : cut_for_gpu(given);
    p_.span = divide_up(divide_up(p_.depth, parts), given.depth) * given.depth;
    if (p_.span > p_.depth) p_.span = p_.depth;
    p_.parts = p_.depth == 0 ? 1 : static_cast<std::uint32_t>(divide_up(p_.depth, p_.span));
    const std::size_t row_tiles = divide_up(p_.rows, p_.tile_rows), col_tiles = divide_up(p_.cols, p_.tile_cols);
    if (row_tiles * col_tiles > INT32_MAX / p_.parts / batch_) {
      detail::fail<std::length_error>("a product of $0 x $1 entries has too many tiles", {p_.rows, p_.cols});
    }
    p_.row_tiles = static_cast<std::uint32_t>(row_tiles);
    p_.col_tiles = static_cast<std::uint32_t>(col_tiles);
    p_.tiles = static_cast<std::uint32_t>(row_tiles * col_tiles * p_.parts * batch_);
    if (p_.parts == 1) return multiply(given, p_, C_);

    p_.part_step = p_.rows * p_.cols * batch_;
    const backend::mem_handle sums =
        backend::allocate(p_.part_step * p_.parts * size_of(type_), context_.opencl_context());
    product_problem partial = p_;
    partial.alpha = coefficient(type_, 1);
    partial.has_addend = 0;
    partial.c = {0, 1, p_.rows, p_.rows * p_.cols};
    multiply(given, partial, sums);
    const cl_uint shift = device_.is_cpu() ? 0 : covering_shift(p_.parts / 8, device_.group_size / 16);
    launch(context_, product_parts_source, "add_product_parts", type_, device_.groups_for(p_.part_step << shift),
           {backend::argument::structure(&p_, sizeof p_), sums, sums, C_, D_, shift});
  }

 private:
  void transpose() {
    std::swap(p_.a, p_.b);
    std::swap(A_, B_);
    std::swap(p_.a_sign, p_.b_sign);
    std::swap(p_.rows, p_.cols);
    p_.c.transpose();
    p_.d.transpose();
    p_.side = -p_.side;
  }

  bool lies_along_depth(const product_problem::strides& operand, std::size_t lines) const {
    return p_.depth > 1 && (lines == 1 || operand.step < operand.line_step);
  }

  // Whether the operand consists of whole, aligned packets.
  bool is_aligned(const product_problem::strides& operand, std::size_t lines, std::size_t width) const {
    const bool deep = lies_along_depth(operand, lines);
    const std::size_t others = deep ? operand.line_step | p_.depth : operand.step | lines;
    return (deep ? operand.step : operand.line_step) == 1 &&
           (operand.offset | operand.batch_step | others) % width == 0;
  }

  // A set for each shape, and then the first with half its depth, if that is valid.
  const template_parameters* parameters_of_device() const {
    struct entry {
      cl_device_id device;
      template_parameters for_shape[product_shape_count + 1];
    };
    static thread_local entry known[4][12];
    entry& mine = known[kind_ - MATRIX_PRODUCT_NN_TYPE][static_cast<int>(type_)];
    const ocl::device& device = context_.opencl_context().current_device();
    if (mine.device != device.id()) {
      mine.device = nullptr;
      const stored_profile stored(device);
      for (std::size_t shape = 0; shape < product_shape_count; ++shape) {
        mine.for_shape[shape] = parameters_for(device, stored, kind_, type_, static_cast<product_shape>(shape));
      }
      template_parameters& shallow = mine.for_shape[product_shape_count] = mine.for_shape[0];
      shallow.depth /= 2;
      if (reason_to_refuse(device, kind_, type_, shallow) != nullptr) shallow = mine.for_shape[0];
      mine.device = device.id();
    }
    return mine.for_shape;
  }

  std::size_t busy_tiles(const template_parameters& given) const {
    const std::size_t down = divide_up(p_.rows, given.rows()), across = divide_up(p_.cols, given.cols());
    const std::size_t diagonal = down > across ? down : across;
    const bool is_half = p_.side != 0 && p_.rows == p_.cols;
    return batch_ * (is_half ? (down * across + diagonal) / 2 : down * across);
  }

  // In multiply-adds of one compute unit, as fitted on an H100. A term takes the longer of its arithmetic and its
  // fetch. A tile's two ends take a fixed time, and further terms: the more, the fewer groups are resident to hide
  // them.
  double duration(const template_parameters& given, std::size_t parts) const {
    const std::size_t area = given.rows() * given.cols(), lines = given.rows() + given.cols();
    const std::size_t arithmetic = area + 3 * lines, fetch = lines * size_of(type_) * (is_complex(type_) ? 1 : 4);
    const std::size_t turns = divide_up(busy_tiles(given) * parts, device_.compute_units);
    const std::size_t per_term = turns * (arithmetic > fetch ? arithmetic : fetch) + 1000;
    const std::size_t merging =
        parts == 1 ? 0 : 800000 + 100 * parts * p_.rows * p_.cols * batch_ / device_.compute_units;
    const std::size_t terms = divide_up(p_.depth / parts, given.depth) * given.depth + area / 200;
    return static_cast<double>(per_term) * static_cast<double>(terms) + static_cast<double>(60000 * turns + merging);
  }

  // Few deep tiles are cut along their sums, so that the whole device has work.
  std::size_t parts_for(const template_parameters& given) const {
    const std::size_t wanted = device_.compute_units * given.groups_per_unit / busy_tiles(given), most = p_.depth / 64;
    const std::size_t parts = wanted < most ? wanted : most;
    return parts > 1 && duration(given, parts) < duration(given, 1) ? parts : 1;
  }

  std::size_t cut_for_gpu(const template_parameters& given) {
    p_.tile_rows = static_cast<std::uint32_t>(given.rows());
    p_.tile_cols = static_cast<std::uint32_t>(given.cols());
    return parts_for(given);
  }

  // The parameters bound a tile's sizes; tiles are made equal, and as many as there are threads to use.
  std::size_t cut_for_cpu(const template_parameters& given) {
    const double work = static_cast<double>(p_.rows + 8) * static_cast<double>(p_.cols + 8) *
                        static_cast<double>(p_.depth + 8) * static_cast<double>(batch_);
    threads_ = device_.compute_units * given.groups_per_unit;
    if (work < 1e6 * static_cast<double>(threads_)) threads_ = static_cast<std::size_t>(work / 1e6) + 1;
    std::size_t down = divide_up(p_.rows, given.rows()), across = divide_up(p_.cols, given.cols());
    const std::size_t shortest = p_.depth > 8 * (p_.rows + p_.cols) ? 128 : 0;
    for (std::size_t tiles = down * across * batch_; tiles < 8 * threads_ && tiles % threads_ != 0;) {
      const std::size_t height = p_.rows / down, width = p_.cols / across;
      if (height >= 2 * given.tile_0 && height > shortest && 4 * height >= width) {
        ++down;
      } else if (width >= 2 * given.tile_1 && width > shortest) {
        ++across;
      } else {
        break;
      }
      tiles = down * across * batch_;
    }
    p_.tile_rows = static_cast<std::uint32_t>(divide_up(divide_up(p_.rows, down), given.tile_0) * given.tile_0);
    p_.tile_cols = static_cast<std::uint32_t>(divide_up(divide_up(p_.cols, across), given.tile_1) * given.tile_1);
    const std::size_t parts = threads_ / (down * across * batch_);
    return parts > 1 ? parts : 1;
  }

  DANUBE_COLD std::string source(const template_parameters& given, bool aligned, std::size_t group_size) const {
    std::string sizes = detail::text(
        "#define SIMD $0\n#define SIZE_0 $1\n#define SIZE_1 $2\n#define TILE_0 $3\n#define TILE_1 $4\n#define DEPTH "
        "$5\n",
        {given.simd_width, given.local_size_0, given.local_size_1, given.tile_0, given.tile_1, given.depth});
    if (device_.is_cpu()) return complete_source(context_, cpu_product_source, type_, {0, 1}, sizes);
    detail::append(
        sizes,
        "#define FETCH $0\n#define STAGES $1\n#define TENSOR $2\n#define CAPABILITY $3\n#define ALIGNED $4\n"
        "#define a_DEEP $5\n#define b_DEEP $6\n#define a_PITCH $7\n#define b_PITCH $8\n",
        {static_cast<int>(given.fetching_policy), given.stages, given.tensor_depth, device_.nvidia_capability, aligned,
         device_specific::lies_along_depth(kind_, 0), device_specific::lies_along_depth(kind_, 1),
         staged_pitch(kind_, type_, given, 0), staged_pitch(kind_, type_, given, 1)});
    return complete_source(context_, gpu_product_source, type_, {0, static_cast<std::uint16_t>(group_size)}, sizes);
  }

  DANUBE_OUTLINE void multiply(const template_parameters& given, product_problem& problem,
                               const backend::mem_handle& C) const {
    const bool cpu = device_.is_cpu();
    const bool aligned =
        !cpu && is_aligned(p_.a, p_.rows, given.simd_width) && is_aligned(p_.b, p_.cols, given.simd_width);
    char letters[4 + sizeof given] = {'p', static_cast<char>(type_), static_cast<char>(cpu ? 0 : kind_),
                                      static_cast<char>(aligned && given.simd_width > 1)};
    std::memcpy(letters + 4, &given, sizeof given);
    const std::string_view key(letters, sizeof letters);
    const std::size_t group_size = cpu ? 1 : given.group_size();
    backend::compiled_kernel* kernel = backend::find_kernel(context_, key);
    if (kernel == nullptr)
      kernel = &backend::build_kernel(context_, key, source(given, letters[3] != 0, group_size), "matrix_product");

    const std::size_t groups = cpu && threads_ < p_.tiles ? threads_ : p_.tiles;
    backend::mem_handle workspace;
    if (cpu) {
      problem.part_of_workspace =
          divide_up((p_.tile_rows + given.tile_1) * (p_.span < given.depth ? p_.span : given.depth), 128) * 128;
      workspace = backend::allocate(groups * problem.part_of_workspace * size_of(type_), context_.opencl_context());
    }
    const backend::argument arguments[] = {
        backend::argument::structure(&problem, sizeof problem), *A_, *B_, C, D_, workspace};
    backend::launch(*kernel, groups, group_size, arguments, cpu ? 6 : 5);
  }

  element_type type_;
  product_problem p_;
  std::size_t batch_, threads_ = 1;
  const backend::mem_handle *A_, *B_;
  const backend::mem_handle &C_, &D_;
  const context& context_;
  profile device_;
  expression_type kind_;
};

}  // namespace danube::device_specific
