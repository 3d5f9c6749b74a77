// The OpenCL C of each element-wise operation, for each kind of element.
#pragma once

#include <cstring>
#include <string>

#include "danube/device_specific/complex_source.hpp"
#include "danube/scheduler/operation.hpp"
#include "danube/support/numbers.hpp"
#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// Expressions in the operands a, b and c. $0 is a's type, $1 its real type, $2 the operation's name and $3 the suffix
/// of built-in constants. An empty integer or complex form is the real one.
struct element_form {
  const char* name;
  const char* real;
  const char* integer = nullptr;
  const char* complex = nullptr;
};

// In the order of scheduler::op, from op::cast.
inline constexpr element_form element_forms[] = {
    {"cast", "a"},
    {"negate", "-a"},
    {"conj", "a", nullptr, "($0)(a.x, -a.y)"},
    {"real", "a", nullptr, "a.x"},
    {"imag", "0", nullptr, "a.y"},
    {"is_finite", "isfinite(a)", "1", "isfinite(a.x) && isfinite(a.y)"},
    {"add", "a + b"},
    {"subtract", "a - b"},
    {"multiply", "a * b", nullptr, "product_$0(a, b)"},
    {"scale", "a * b"},
    {"equal", "a == b", nullptr, "($0)(a.x == b.x && a.y == b.y, 0)"},
    {"not_equal", "a != b", nullptr, "($0)(a.x != b.x || a.y != b.y, 0)"},
    {"greater", "a > b"},
    {"less", "a < b"},
    {"greater_equal", "a >= b"},
    {"less_equal", "a <= b"},
    {"larger", "a > b || a != a ? a : b"},
    {"smaller", "a < b || a != a ? a : b"},
    {"select", "a != 0 ? b : c", nullptr, "a.x != 0 || a.y != 0 ? b : c"},
    // Integer division by 0 gives 0, and by -1 wraps: a CPU would trap on either.
    {"divide", "a / b", "b == 0 ? 0 : b < 0 && b == -1 ? 0 - (ulong)a : a / b", "quotient_$0(a, b)"},
    {"unscale", "a / b"},
    {"pow", "ALL(b == 2) ? a * a : b == 2 ? a * a : pow(b == 2 ? b : a, b)",
     "b < 0 && a != 1 && a != -1 ? 0 : whole_power(a, b)", "power_$0(a, b)"},
    {"abs", "fabs(a)", "abs(a)", "hypot(a.x, a.y)"},
    {"sign", "a > 0 ? 1 : a < 0 ? -1 : a", nullptr, "a.x == 0 && a.y == 0 ? a : direction_$0(a)"},
    {"sqrt", "$2(a)", nullptr, "root_$0(a)"},
    {"rsqrt", "$2(a)", nullptr, "quotient_$0(($0)(1, 0), root_$0(a))"},
    {"exp", "$2(a)", nullptr, "exponential_$0(a)"},
    {"exp2", "$2(a)", nullptr, "turned_$0(exp2(a.x / 2), exp2(a.x), a.y * M_LN2$3)"},
    {"exp10", "$2(a)", nullptr, "turned_$0(exp10(a.x / 2), exp10(a.x), a.y * M_LN10$3)"},
    {"log", "$2(a)", nullptr, "logarithm_$0(a)"},
    {"log2", "$2(a)", nullptr, "logarithm_$0(a) / M_LN2$3"},
    {"log10", "$2(a)", nullptr, "logarithm_$0(a) / M_LN10$3"},
    {"sin", "$2(a)", nullptr, "over_i_$0(hyperbolic_sine_$0(times_i_$0(a)))"},
    {"cos", "$2(a)", nullptr, "hyperbolic_cosine_$0(times_i_$0(a))"},
    {"tan", "$2(a)", nullptr, "over_i_$0(hyperbolic_tangent_$0(times_i_$0(a)))"},
    {"asin", "$2(a)", nullptr, "arcs_$0(a).s01"},
    {"acos", "$2(a)", nullptr, "arcs_$0(a).s23"},
    {"atan", "$2(a)", nullptr, "over_i_$0(area_tangent_$0(times_i_$0(a)))"},
    {"sinh", "$2(a)", nullptr, "hyperbolic_sine_$0(a)"},
    {"cosh", "$2(a)", nullptr, "hyperbolic_cosine_$0(a)"},
    {"tanh", "$2(a)", nullptr, "hyperbolic_tangent_$0(a)"},
    {"asinh", "$2(a)", nullptr, "over_i_$0(arcs_$0(times_i_$0(a)).s01)"},
    {"acosh", "$2(a)", nullptr, "area_cosine_$0(a)"},
    {"atanh", "$2(a)", nullptr, "area_tangent_$0(a)"},
    {"erf", "$2(a)"},
    {"erfc", "$2(a)"},
    {"ceil", "$2(a)", "a"},
    {"floor", "$2(a)", "a"},
    {"round", "$2(a)", "a"},
    {"trunc", "$2(a)", "a"},
};
static_assert(sizeof element_forms / sizeof *element_forms ==
              static_cast<std::size_t>(scheduler::op::trunc) - static_cast<std::size_t>(scheduler::op::cast) + 1);

inline constexpr const char* whole_power_source = R"cl(
static ulong whole_power(ulong base, ulong exponent) {
  ulong result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
  return result;
}
)cl";

/// Whether a CPU computes the operation on eight entries at once. PoCL does not vectorise the calls in a loop, and its
/// functions of vectors are up to 20 times as fast.
constexpr bool takes_eight_entries(scheduler::op code, element_type type) {
  return scheduler::is_transcendental(code) && !is_integer(type) && !is_complex(type);
}

// In PoCL's vectors, an extreme argument of these functions spoils the results of its neighbours. It must go alone.
constexpr const char* usual_arguments(scheduler::op code) {
  using scheduler::op;
  if (code == op::sin || code == op::cos || code == op::tan) return "fabs(a) <= 0x1p20f";
  if (code != op::pow) return "a == a";
  return "fabs(a) >= 0x1p-60f && fabs(a) <= 0x1p60f && fabs(b) >= 0x1p-60f && fabs(b) <= 16 || b == 2";
}

// A single value goes the same way, since the two forms of a function may round differently.
inline constexpr const char* eight_entries_source = R"cl(
#define ALL
#if CPU_SHAPE
static $0 $1_alone($0 a, $0 b) { return $3; }
#undef ALL
#define ALL all
static $08 $1_together($08 a, $08 b) { return $3; }
static $08 $1_8($08 a, $08 b) {
  const $08 usual = ($5) ? ($08)(1) : ($08)(0);
  if (all(usual != 0)) return $1_together(a, b);
  union { $08 whole; $0 lane[8]; } u = {usual}, x = {a}, y = {b}, result = {$1_together(usual != 0 ? a : usual + 2, usual != 0 ? b : usual + 2)};
  IN_ORDER for (int k = 0; k < 8; ++k) if (u.lane[k] == 0) result.lane[k] = $1_alone(x.lane[k], y.lane[k]);
  return result.whole;
}
static $0 $1($2) { return $1_8(($08)(a), ($08)($4)).s0; }
#else
static $0 $1($2) { return $3; }
#endif
#undef ALL
)cl";

/// Collects the functions that a program calls, each once.
class function_library {
 public:
  const std::string& source() const { return source_; }

  /// Adds the text unless it is there already.
  DANUBE_COLD void define(const char* pattern, detail::text_pieces pieces = {}) {
    const std::string definition = detail::text(pattern, pieces);
    if (source_.find(definition) == std::string::npos) source_ += definition;
  }

  /// Defines the operation on `count` operands of the given types and returns the function's name.
  DANUBE_COLD std::string element_function(scheduler::op code, element_type result, const element_type* operands,
                                           int count) {
    using scheduler::op;
    const element_type type = operands[0];
    const char* type_name = opencl_name(type);
    const char* real_name = opencl_name(real_type(type));
    const char* suffix = needs_double(type) ? "" : "_F";
    if (is_complex(type)) define(complex_arithmetic, {type_name, real_name});
    if (is_complex(type) && (code == op::pow || code >= op::sqrt)) {
      define(complex_functions, {type_name, real_name, needs_double(type) ? "DBL" : "FLT", suffix});
    }
    if (is_integer(type) && code == op::pow) define(whole_power_source);

    const element_form& form = element_forms[static_cast<int>(code) - static_cast<int>(op::cast)];
    const char* pattern = is_integer(type) ? form.integer : is_complex(type) ? form.complex : nullptr;
    const std::string body = code == op::cast ? conversion(type, result)
                                              : detail::text(pattern != nullptr ? pattern : form.real,
                                                             {type_name, real_name, form.name, suffix});
    std::string name = detail::text("$0_$1_to_$2", {form.name, type_name, opencl_name(result)});
    std::string parameters;
    for (int i = 0; i < count; ++i) {
      detail::append(parameters, i == 0 ? "$0 $1" : ", $0 $1",
                     {opencl_name(operands[i]), std::string_view(&"abc"[i], 1)});
    }
    define(takes_eight_entries(code, type) ? eight_entries_source : "static $0 $1($2) { return $3; }\n",
           {opencl_name(result), name, parameters, body, count == 2 ? "b" : "a", usual_arguments(code)});
    return name;
  }

  /// The name of the function that multiplies two elements.
  DANUBE_COLD std::string multiplication(element_type type) {
    const element_type operands[] = {type, type};
    return element_function(scheduler::op::multiply, type, operands, 2);
  }

  /// Defines `streamed_<type>`, a load of data that is read once and should not push other data out of the caches.
  DANUBE_COLD void streamed_load(element_type type) {
    const std::size_t size = size_of(type);
    const char* loads[] = {
        R"(asm("ld.global.cs.u16 %0, [%1];" : "=h"(v.half_word) : "l"(at)))",
        R"(asm("ld.global.cs.u32 %0, [%1];" : "=r"(v.word) : "l"(at)))",
        R"(asm("ld.global.cs.u64 %0, [%1];" : "=l"(v.pair[0]) : "l"(at)))",
        R"(asm("ld.global.cs.v2.u64 {%0, %1}, [%2];" : "=l"(v.pair[0]), "=l"(v.pair[1]) : "l"(at)))"};
    define(
        "static $0 streamed_$0(global const $0* at) {\n#if NVIDIA_SHAPE\n"
        "  union { $0 value; ushort half_word; uint word; ulong pair[2]; } v; $1; return v.value;\n"
        "#else\n  return *at;\n#endif\n}\n",
        {opencl_name(type), size == 1 ? "v.value = *at" : loads[size == 16 ? 3 : size / 4]});
  }

 private:
  // Floating-point values saturate as integers; C++ leaves that case undefined, and devices differ.
  DANUBE_COLD static std::string conversion(element_type from, element_type to) {
    const char* pattern = "convert_$0(a)";
    if (is_complex(to) && !is_complex(from)) pattern = "($0)(convert_$1(a), 0)";
    if (is_integer(to) && !is_integer(from)) pattern = "isnan(a) ? 0 : convert_$0_sat(a)";
    return detail::text(pattern, {opencl_name(to), opencl_name(real_type(to))});
  }

  std::string source_;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
