// Launches the kernels that are written by hand rather than generated.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>

#include "danube/backend/launch.hpp"
#include "danube/device_specific/element_source.hpp"
#include "danube/device_specific/prelude.hpp"

namespace danube::device_specific {

/// OpenCL C that sees the prelude and the element type `T`, with its real type `REAL`, `IS_COMPLEX`, `IS_INTEGER`,
/// `IS_DOUBLE`, `EPSILON`, `MULTIPLY(a, b)` and `STREAMED(pointer)`. A kernel's name must be unique in the library.
struct program_source {
  const char* text;
  const program_source* uses = nullptr;  ///< Functions that the text calls.
};

/// One of several builds of a program, which sees the number as `VARIANT`.
struct program_variant {
  std::uint16_t number = 0;
  std::uint16_t group_size = 0;  ///< If not 0, it replaces the profile's where that is larger.
  std::uint16_t is_exact = 0;    ///< If not 0, it replaces a smaller one too; see `profile::largest_group`.
};

DANUBE_COLD std::string type_macros(element_type type, function_library& functions) {
  for (const element_type streamed : {element_type::u16, element_type::u32, type}) functions.streamed_load(streamed);
  return detail::text(
      "#define T $0\n#define REAL $1\n#define IS_COMPLEX $2\n#define IS_INTEGER $3\n#define IS_DOUBLE $4\n"
      "#define MULTIPLY $5\n#define STREAMED streamed_$0\n#define EPSILON $6_EPSILON\n",
      {opencl_name(type), opencl_name(real_type(type)), is_complex(type), is_integer(type), needs_double(type),
       functions.multiplication(type), needs_double(type) ? "DBL" : "FLT"});
}

inline constexpr const char* end_of_type_macros =
    "#undef T\n#undef REAL\n#undef IS_COMPLEX\n#undef IS_INTEGER\n#undef IS_DOUBLE\n#undef MULTIPLY\n#undef STREAMED\n"
    "#undef EPSILON\n";

DANUBE_COLD std::string complete_source(const context& ctx, const program_source& program, element_type type,
                                        const program_variant& variant, const std::string& definitions = {}) {
  function_library functions;
  const std::string macros = type_macros(type, functions);
  std::string text;
  for (const program_source* part = &program; part != nullptr; part = part->uses) text.insert(0, part->text);
  return detail::text(
      "$0#undef GROUP\n#define GROUP $1\n#define VARIANT $2\n$3$4$5$6",
      {prelude(ctx), variant.group_size, variant.number, functions.source(), macros, definitions, text});
}

/// Runs the kernel `name` of the program in `groups` groups of the profile's size.
DANUBE_OUTLINE void launch(const context& ctx, const program_source& program, const char* name, element_type type,
                           std::size_t groups, std::initializer_list<backend::argument> arguments,
                           program_variant variant = {}) {
  const auto usual_size = static_cast<std::uint16_t>(profile_of(ctx).group_size);
  if (variant.group_size == 0 || (variant.group_size > usual_size && variant.is_exact == 0))
    variant.group_size = usual_size;
  char letters[64] = {'h', static_cast<char>(type)};
  std::memcpy(letters + 2, &variant, sizeof variant);
  char* const copied_name = std::strncpy(letters + 2 + sizeof variant, name, sizeof letters - 3 - sizeof variant);
  const std::string_view key(letters, 2 + sizeof variant + std::strlen(copied_name));
  backend::compiled_kernel* kernel = backend::find_kernel(ctx, key);
  if (kernel == nullptr) kernel = &backend::build_kernel(ctx, key, complete_source(ctx, program, type, variant), name);
  backend::launch(*kernel, groups, variant.group_size, arguments.begin(), arguments.size());
}

/// A size or an offset as the `long` that kernels take.
inline cl_long as_long(std::size_t value) { return static_cast<cl_long>(value); }

}  // namespace danube::device_specific
