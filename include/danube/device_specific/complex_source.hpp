// Complex arithmetic in OpenCL C, for C = $0 with parts of type R = $1.
#pragma once

namespace danube::device_specific {

inline constexpr const char* complex_arithmetic = R"cl(
static $0 product_$0($0 a, $0 b) { return ($0)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

static $0 direction_$0($0 a) { a /= fmax(fabs(a.x), fabs(a.y)) > 2 ? 2 : 1; return a / hypot(a.x, a.y); }

// Smith's method, which squares neither part. Halving first keeps the sums finite near the largest number.
static $0 quotient_$0($0 a, $0 b) {
  if (b.y == 0) return a / b.x;
  if (fmax(fmax(fabs(a.x), fabs(a.y)), fmax(fabs(b.x), fabs(b.y))) > 0x1p100f) { a /= 2; b /= 2; }
  if (fabs(b.x) < fabs(b.y)) { a = ($0)(a.y, -a.x); b = ($0)(b.y, -b.x); }
  const $1 ratio = b.y / b.x;
  return ($0)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}
)cl";

// The inverse functions follow W. Kahan, "Branch cuts for complex elementary functions" (1987). $2 and $3 are the
// prefixes and suffixes of the built-in constants: FLT and _F, or DBL and nothing.
inline constexpr const char* complex_functions = R"cl(
// PoCL's functions of two numbers take as little as a third of the time of those of one.
#define AS_A_PAIR(f) static $1 f##_$1($1 a) { return CPU_SHAPE ? f(($0)(a)).x : f(a); }
AS_A_PAIR(exp) AS_A_PAIR(log) AS_A_PAIR(log1p) AS_A_PAIR(sinh) AS_A_PAIR(cosh)
#undef AS_A_PAIR
static $1 atan2_$1($1 a, $1 b) { return CPU_SHAPE ? atan2(($0)(a), ($0)(b)).x : atan2(a, b); }

static $0 times_i_$0($0 a) { return ($0)(-a.y, a.x); }
static $0 over_i_$0($0 a) { return ($0)(a.y, -a.x); }

static $0 root_$0($0 a) {
  if (isinf(a.y)) return ($0)(INFINITY, a.y);
  if (a.x == 0 && a.y == 0) return ($0)(0, a.y);
  const $1 scale = fmax(fabs(a.x), fabs(a.y)) > 1 ? 0.5f : 0x1p30f;
  const $0 scaled = a * (scale * scale);
  const $1 major = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / scale, minor = a.y / (2 * major);
  return a.x >= 0 ? ($0)(major, minor) : ($0)(fabs(minor), copysign(major, a.y));
}

// The number of that size and angle. The size may have overflowed where the parts do not, so its root is given too.
static $0 turned_$0($1 root, $1 size, $1 angle) {
  return angle == 0 ? ($0)(size, angle) : ($0)(cos(angle), sin(angle)) * root * root;
}

static $0 exponential_$0($0 a) {
  const $1 power = exp_$1(a.y == 0 ? a.x : a.x / 2);
  return turned_$0(power, power, a.y);
}

static $0 logarithm_$0($0 a) {
  const $1 high = fmax(fabs(a.x), fabs(a.y)), low = fmin(fabs(a.x), fabs(a.y));
  const $1 angle = atan2_$1(a.y, a.x);
  if (isnan(angle)) return ($0)(angle, angle);
  if (high > 0.5f && high < 2) return ($0)(log1p_$1((high - 1) * (high + 1) + low * low) / 2, angle);
  return ($0)(high > 2 ? log_$1(hypot(high / 2, low / 2)) + M_LN2$3 : log_$1(hypot(high, low)), angle);
}

static $0 power_$0($0 a, $0 b) {
  if (b.y == 0 && b.x == trunc(b.x) && fabs(b.x) <= 64) {
    $0 result = ($0)(1, 0);
    if (b.x < 0) a = quotient_$0(result, a);
    for (int bits = (int)fabs(b.x); bits != 0; bits >>= 1, a = product_$0(a, a))
      if (bits & 1) result = product_$0(result, a);
    return result;
  }
  if (a.x == 0 && a.y == 0 && b.x > 0) return ($0)(0, 0);
  return exponential_$0(product_$0(b, logarithm_$0(a)));
}

static $0 hyperbolic_sine_$0($0 a) { return ($0)(sinh_$1(a.x) * cos(a.y), a.y == 0 ? a.y : cosh_$1(a.x) * sin(a.y)); }
static $0 hyperbolic_cosine_$0($0 a) { return ($0)(cosh_$1(a.x) * cos(a.y), a.y == 0 ? a.y : sinh_$1(a.x) * sin(a.y)); }

static $0 hyperbolic_tangent_$0($0 a) {
  const $1 c = cos(a.y), s = sin(a.y), h = sinh_$1(a.x);
  if (fabs(a.x) > 20) return ($0)(copysign(($1)1, a.x), 4 * s * c * exp_$1(-2 * fabs(a.x)));
  return ($0)(h * cosh_$1(a.x), s * c) / (h * h + c * c);
}

// The arc sine as (asin.x, asin.y) in .s01 and the arc cosine in .s23.
static $14 arcs_$0($0 a) {
  if (fmax(fabs(a.x), fabs(a.y)) > 1 / $2_EPSILON) {
    const $1 level = copysign(logarithm_$0(a).x + M_LN2$3, a.y);
    return ($14)(atan2_$1(a.x, fabs(a.y)), level, atan2_$1(fabs(a.y), a.x), -level);
  }
  const $0 minus = root_$0(($0)(1 - a.x, -a.y)), plus = root_$0(($0)(1 + a.x, a.y));
  const $1 height = asinh(minus.x * plus.y - minus.y * plus.x);
  return ($14)(atan2_$1(a.x, minus.x * plus.x - minus.y * plus.y), height, 2 * atan2_$1(minus.x, plus.x), -height);
}

static $0 area_cosine_$0($0 a) {
  const $0 arc = arcs_$0(a).s23;
  return ($0)(fabs(arc.y), copysign(arc.x, a.y));
}

static $0 area_tangent_$0($0 a) {
  if (fmax(fabs(a.x), fabs(a.y)) > 1 / $2_EPSILON)
    return ($0)(quotient_$0(($0)(1, 0), a).x, copysign(M_PI_2$3, a.y));
  const $1 x = fabs(a.x), distance = hypot(1 - x, a.y);
  const $1 width = distance < $2_EPSILON ? (M_LN2$3 - log_$1(distance)) / 2 : log1p_$1(4 * x / distance / distance) / 4;
  return ($0)(copysign(width, a.x), atan2_$1(2 * a.y, (1 - x) * (1 + x) - a.y * a.y) / 2);
}
)cl";

}  // namespace danube::device_specific
