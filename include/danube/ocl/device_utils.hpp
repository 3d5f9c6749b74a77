// Vendors and architecture families, and how to tell a family from vendor attributes or from a device's name.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "danube/ocl/cl.hpp"
#include "danube/support/attributes.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {

enum vendor_id {
  unknown_id = 0,
  beignet_id = 358,
  amd_id = 4098,
  nvidia_id = 4318,
  intel_id = 32902,
  apple_id = 0x1027f00
};

// clang-format off
#define DANUBE_ARCHITECTURES(X)                                                                                    \
  X(tesla) X(fermi) X(kepler) X(maxwell) X(evergreen) X(northern_islands) X(southern_islands) X(volcanic_islands)  \
  X(unknown)                                                                                                       \
  X(pascal_gpu) X(volta) X(turing) X(ampere) X(ada_lovelace) X(hopper) X(blackwell)                                \
  X(sea_islands) X(vega) X(rdna1) X(rdna2) X(rdna3) X(rdna4) X(cdna1) X(cdna2) X(cdna3) X(cdna4)                   \
  X(intel_gen) X(intel_xe_lp) X(intel_xe_hpg) X(intel_xe_hpc) X(intel_xe2) X(intel_xe3)                            \
  X(apple_silicon) X(x86_cpu) X(arm_cpu) X(other_cpu)
// clang-format on

/// `pascal_gpu` has its suffix because `pascal` is a keyword or a macro with several compilers.
enum device_architecture_family {
#define DANUBE_ENUMERATOR(name) name,
  DANUBE_ARCHITECTURES(DANUBE_ENUMERATOR)
#undef DANUBE_ENUMERATOR
};

inline const char* architecture_name(device_architecture_family family) {
#define DANUBE_NAME(name) #name,
  static constexpr const char* names[] = {DANUBE_ARCHITECTURES(DANUBE_NAME)};
#undef DANUBE_NAME
  return family == pascal_gpu ? "pascal" : names[family];
}

#undef DANUBE_ARCHITECTURES

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, device_architecture_family family) {
  return out << architecture_name(family);
}

namespace detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_word_character(char c) { return is_digit(c) || (lower_case(c) >= 'a' && lower_case(c) <= 'z'); }

/// Whether `pattern`, which ends at '|' or with the string, matches at the start of `name`, in any case. '#' stands
/// for a digit, '?' for any character and '*' for any run. A pattern may end inside a word, but not inside a number.
inline bool matches_here(const char* name, const char* pattern) {
  for (; *pattern != '\0' && *pattern != '|'; ++name, ++pattern) {
    if (*pattern == '*') return matches_here(name, pattern + 1) || (*name != '\0' && matches_here(name + 1, pattern));
    if (*name == '\0' || !(*pattern == '#' ? is_digit(*name) : *pattern == '?' || *pattern == lower_case(*name))) {
      return false;
    }
  }
  return !(is_digit(name[-1]) && is_digit(*name));
}

/// Whether one of the patterns, separated by '|', matches at the start of a word of `name`.
DANUBE_COLD bool mentions(const char* name, const char* patterns) {
  for (const char* pattern = patterns; *pattern != '\0'; ++pattern) {
    if (pattern != patterns && pattern[-1] != '|') continue;
    for (const char* word = name; *word != '\0'; ++word) {
      if ((word == name || !is_word_character(word[-1])) && matches_here(word, pattern)) return true;
    }
  }
  return false;
}

/// The first row that matches decides, so exceptions come before the rules that they break.
struct name_rule {
  cl_uint vendor;
  device_architecture_family family;
  const char* patterns;
};

inline constexpr name_rule name_rules[] = {
    {nvidia_id, ada_lovelace, "ada"},
    {nvidia_id, turing, "quadro rtx|titan rtx|rtx 20#0|gtx 16#0|t4|t#00|t#000|t550|t1200|mx450|mx550"},
    {nvidia_id, ada_lovelace, "rtx 40#0|l4|l40|l20|l2"},
    {nvidia_id, blackwell, "blackwell|rtx 50#0|rtx pro|b#00|gb10|gb#00|thor"},
    {nvidia_id, hopper, "h100|h200|h800|h20|gh200"},
    {nvidia_id, ampere, "rtx 30#0|rtx a###|rtx a####|a#00|a#0|a16|a2|mx570|orin"},
    {nvidia_id, volta, "v100|gv100|titan v|xavier"},
    {nvidia_id, pascal_gpu, "pascal|titan xp|gtx 10#0|gt 10#0|p#|p#0|p##0|p###0|gp100|mx150|mx2#0|mx3#0"},
    {nvidia_id, maxwell,
     "titan x|gtx 9##|geforce 9#0m|geforce 8#0m|gtx 750|gtx 745|gtx 850m|gtx 860m|tesla m#|tesla m#0|quadro m###|"
     "quadro m####|quadro k620|quadro k1200|quadro k2200|mx110|mx130"},
    {nvidia_id, fermi, "gt? 4##|gt? 5##|gt 4##|gt 5##|gt 610|gt 620|nvs 31#|c20##|m20##|s20##|quadro #00|quadro #000"},
    {nvidia_id, kepler, "titan|gtx 6##|gtx 7##|gtx 8##|gt 6##|gt 7##|k#|k##|k###|k####"},
    {nvidia_id, tesla, "gt? 2##|gt 1##|gt 2##|gt 3##|geforce 8#00|geforce 9#00|geforce 210|?1060|?1070|?870|quadro fx"},

    {amd_id, cdna4, "gfx95#|mi35#"},
    {amd_id, cdna3, "gfx94#|mi30#|mi32#"},
    {amd_id, cdna2, "gfx90a|mi2##"},
    {amd_id, cdna1, "gfx908|mi100"},
    {amd_id, rdna4, "gfx12##|rx 90#0|r9700|navi4#"},
    {amd_id, rdna3, "gfx11##|rx 7##0|w7#00|radeon 7#0m|radeon 8#0m|radeon 80#0s|navi3#"},
    {amd_id, rdna2, "gfx103#|rx 6##0|w6#00|radeon 6#0m|navi2#"},
    {amd_id, rdna1, "gfx101#|rx 5##0|w5#00|pro 5#00|navi1#"},
    {amd_id, vega, "gfx90?|vega|radeon vii|mi25|mi50|mi60|raven|renoir"},
    {amd_id, volcanic_islands,
     "gfx8##|tonga|fiji|iceland|carrizo|stoney|ellesmere|baffin|lexa|polaris|rx 4#0|rx 5#0|pro 4##|pro 5##|r9 fury"},
    {amd_id, sea_islands, "gfx7##|hawaii|bonaire|kalindi|spectre|spooky|mullins|kabini|kaveri|r9 290|r9 390"},
    {amd_id, southern_islands,
     "gfx6##|tahiti|pitcairn|capeverde|cape verde|verde|oland|hainan|hd 77#0|hd 78#0|hd 79#0"},
    {amd_id, northern_islands, "cayman|barts|turks|caicos|devastator|scrapper|hd 6##0"},
    {amd_id, evergreen, "cypress|hemlock|juniper|redwood|cedar|loveland|beavercreek|winterpark|hd 5##0"},

    {intel_id, intel_xe_hpc, "gpu max|ponte vecchio"},
    {intel_id, intel_xe3, "arc*b3#0"},
    {intel_id, intel_xe2, "arc*b##0|arc*b#0|arc*1#0v"},
    {intel_id, intel_xe_hpg, "arc|gpu flex"},
    {intel_id, intel_xe_lp, "iris*xe|xe graphics|uhd graphics 7#0"},
    {intel_id, intel_gen, "hd graphics|uhd graphics|iris|gen9|gen11"},
};

/// From the major and minor compute capability, as 10 * major + minor.
inline device_architecture_family nvidia_family(int capability) {
  switch (capability / 10) {
    case 1: return tesla;
    case 2: return fermi;
    case 3: return kepler;
    case 5: return maxwell;
    case 6: return pascal_gpu;
    case 7: return capability < 75 ? volta : turing;
    case 8: return capability < 89 ? ampere : ada_lovelace;
    case 9: return hopper;
    case 10:
    case 11:
    case 12: return blackwell;
    default: return unknown;
  }
}

/// From the graphics IP version of cl_amd_device_attribute_query. Version 9 spans Vega and CDNA: the name decides.
inline device_architecture_family amd_family(cl_uint major, cl_uint minor) {
  switch (major) {
    case 4: return evergreen;
    case 5: return northern_islands;
    case 6: return southern_islands;
    case 7: return sea_islands;
    case 8: return volcanic_islands;
    case 10: return minor < 3 ? rdna1 : rdna2;
    case 11: return rdna3;
    case 12: return rdna4;
    default: return unknown;
  }
}

/// From the IP version of cl_intel_device_attribute_query: ten bits of architecture, then eight of release.
inline device_architecture_family intel_family(cl_uint ip_version) {
  const cl_uint architecture = ip_version >> 22, release = (ip_version >> 14) & 0xff;
  if (architecture >= 8 && architecture <= 11) return intel_gen;
  if (architecture == 12) return release < 50 ? intel_xe_lp : release / 10 == 6 ? intel_xe_hpc : intel_xe_hpg;
  return architecture == 20 ? intel_xe2 : architecture == 30 ? intel_xe3 : unknown;
}

/// The processor family that a name mentions, if any.
inline device_architecture_family cpu_family(const char* name) {
  if (mentions(name, "xeon|core(tm)|pentium|celeron|atom|epyc|ryzen|athlon|opteron|x86")) {
    return x86_cpu;
  }
  return mentions(name, "cortex|neoverse|aarch64|arm|a64fx") ? arm_cpu : unknown;
}

}  // namespace detail

/// The family of a device known only by its vendor and name. `device::architecture_family()` asks the driver first.
DANUBE_COLD device_architecture_family get_architecture_family(cl_uint vendor, const std::string& device_name) {
  const char* const name = device_name.c_str();
  if (const auto family = detail::cpu_family(name); family != unknown) return family;
  if (vendor == apple_id || detail::mentions(name, "apple m|apple a")) return apple_silicon;
  // Apple's and Mesa's drivers report vendor numbers of their own.
  if (vendor == beignet_id || detail::mentions(name, "intel")) vendor = intel_id;
  if (detail::mentions(name, "nvidia|geforce|quadro")) vendor = nvidia_id;
  if (detail::mentions(name, "amd|radeon")) vendor = amd_id;
  for (const detail::name_rule& rule : detail::name_rules) {
    if (rule.vendor == vendor && detail::mentions(name, rule.patterns)) return rule.family;
  }
  return unknown;
}

}  // namespace danube::ocl
DANUBE_COLD_END
