// The properties of the reader of tuned profiles on any bytes, as a whole file and as the entries of a sealed one.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "common/profiles.hpp"
#include "fuzz/target.hpp"

namespace fuzz {
namespace {

namespace templates = danube::device_specific;
using danube::element_type;
using templates::expression_type;
using templates::template_parameters;
using word_list = std::vector<std::string>;

word_list words_in(const std::string& bytes) {
  word_list words(1);
  for (const char c : bytes + ' ') {
    if (c > ' ' && c <= '~') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  words.pop_back();
  return words;
}

/// The ten numbers after the first mention of the name, if they are plain digits of 32 bits.
std::optional<template_parameters> plain_entry(const word_list& words, const word_list& name) {
  auto word = std::search(words.begin(), words.end(), name.begin(), name.end());
  std::uint32_t numbers[10];
  if (words.end() - word < std::ptrdiff_t(name.size() + 10)) return std::nullopt;
  word += std::ptrdiff_t(name.size());
  for (std::uint32_t& number : numbers) {
    if (word->find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
    const double value = std::strtod((word++)->c_str(), nullptr);
    if (value > UINT32_MAX) return std::nullopt;
    number = std::uint32_t(value);
  }
  template_parameters given;
  std::memcpy(static_cast<void*>(&given), numbers, sizeof given);
  return given;
}

// In floating point, which cannot wrap around.
void check_fits(const templates::profile& gpu, expression_type kind, element_type type,
                const template_parameters& given) {
  if (reason_to_refuse(danube::ocl::current_device(), gpu, kind, type, given) != nullptr) return;
  const double down = given.local_size_0, across = given.local_size_1;
  require(down * across >= 1 && down * across <= double(gpu.largest_group), "a valid group fits the device");
  require(given.tile_0 > 0 && given.tile_1 > 0 && double(given.tile_0) * given.tile_1 <= 128, "a valid tile is small");
  if (given.fetching_policy == templates::FETCH_FROM_GLOBAL) return;
  const double staged = (down * given.tile_0 + across * given.tile_1) * given.depth * given.stages;
  require(staged * double(size_of(type)) <= double(gpu.local_bytes), "valid tiles fit local memory");
}

/// Returns whether the entry is put to use.
bool check_entry(const templates::stored_profile& stored, const word_list& words, expression_type kind,
                 element_type type) {
  const danube::ocl::device& device = danube::ocl::current_device();
  const std::string name = templates::stored_profile::entry_name(kind, type);
  const std::optional<template_parameters> written = plain_entry(words, words_in(name));
  template_parameters found;
  require(stored.find(name, found) ? written == found : !written, "an entry is found exactly as it is written");
  if (!written) return false;
  for (const auto& gpu : {profile_test::gpu_with(64, 16 << 10), profile_test::gpu_with(1024, 224 << 10, 90)}) {
    check_fits(gpu, kind, type, found);
  }
  const template_parameters used = parameters_for(device, stored, kind, type, {});
  require(reason_to_refuse(device, kind, type, used) == nullptr, "the parameters in use are valid");
  require((used == found) == (reason_to_refuse(device, kind, type, found) == nullptr), "valid entries are used");
  if (!is_matrix_product(kind)) {
    template_parameters loaded[templates::loop_template_count];
    load_loop_parameters(device, loaded);
    require(loaded[kind] == used, "statements use the parameters that are shown");
  }
  return used == found;
}

bool check_profile(const std::string& bytes) {
  using condition = templates::stored_profile::condition;
  static const profile_test::profile_folder files;
  const word_list words = words_in(bytes);
  const memory_budget budget((1 << 20) + 1024 * bytes.size());

  const templates::stored_profile raw = files.holding(bytes);
  template_parameters found;
  if (raw.state() == condition::usable) {
    std::string body = words.at(0);
    for (std::size_t k = 1; k + 2 < words.size(); ++k) body += ' ' + words[k];
    require(words_in(profile_test::profile_folder::sealed(body)) == words, "a usable file has its checksum");
  } else {
    require(!raw.find("reduction", found), "a file that is ignored has no entries");
  }

  raw.save(bytes + '\n');
  const templates::stored_profile stored(files.device);
  require(stored.state() == condition::usable, "a saved profile opens");
  bool is_used = false;
  for (int number = 0; number < templates::INVALID_EXPRESSION_TYPE; ++number) {
    for (const element_type type : {element_type::i8, element_type::f32, element_type::f64, element_type::c64}) {
      is_used = check_entry(stored, words, expression_type(number), type) || is_used;
      if (!is_matrix_product(expression_type(number))) break;
    }
  }
  return is_used;
}

}  // namespace

const target& stored_profile() {
  // clang-format off
  static const target made{"stored_profile", check_profile,
      {"reduction 1 1 1 64 1 64 0 1 0 4\nvector_axpy 1 32 1 2 1 16 0 1 0 4\nrow_wise_reduction_Nx 1 1 1 8 1 1 0 1 0 2\n",
       "matrix_product_NN double large 4 8 256 8 6 256 1 1 0 1\nmatrix_product_TN char large 4 8 8 4 4 8 1 2 0 2\n",
       "matrix_product_NT double2 large 1 8 4 2 2 8 1 2 0 2\r\nmatrix_product_TT float large 2 8 4 2 2 8 1 2 0 1\r\n",
       profile_test::profile_folder::sealed("danube profile 1 device NVIDIA H100 vendor 4318 shape nvidia "
                                            "matrix_product_NN double large 2 16 16 8 8 16 2 4 8 1")},
      {"danube profile 1", "danube profile 2", "checksum", "reduction", "matrix_axpy", "matrix_product_TT", "float",
       "double", "double2", "char", "large", "\n", "-", "+", ".5", "0", "1", "2", "4", "8", "16", "32", "64", "256",
       "512", "65536", "65537", "2147483648", "4294967295", "4294967296", "-18446744073709551615",
       "18446744073709551617"}};
  // clang-format on
  return made;
}

}  // namespace fuzz
