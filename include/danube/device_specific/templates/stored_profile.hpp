// The file in which danube-tune leaves the parameters for a device. docs/tuning.md describes its format.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "danube/device_specific/profile.hpp"
#include "danube/device_specific/templates/parameters.hpp"
#include "danube/ocl/program_cache.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

class stored_profile {
 public:
  enum class condition { absent, usable, damaged, foreign, newer };

  /// Reads the device's file. Unless that is usable, the profile has no entries.
  DANUBE_COLD explicit stored_profile(const ocl::device& device) {
    const char* shapes[] = {"cpu", "gpu", "nvidia"};
    const char* shape = shapes[static_cast<int>(choose_profile(device).shape)];
    owner_ = words_of(detail::text("device $0 vendor $1 shape $2", {device.name(), device.vendor_id(), shape}));
    const char* given = std::getenv("DANUBE_PROFILE_DIR");  // NOLINT(concurrency-mt-unsafe)
    const std::string folder =
        given == nullptr ? ocl::detail::user_settings_folder() : detail::text(*given == '\0' ? "" : "$0/", {given});
    if (folder.empty()) return;
    path_ = detail::text(
        "$0$1.$2.profile",
        {folder, std::string_view(device.name().data(), device.name().size() < 128 ? device.name().size() : 128),
         shape});
    for (std::size_t i = folder.size(); i < folder.size() + device.name().size() && i < folder.size() + 128; ++i) {
      if (!ocl::detail::is_word_character(path_[i])) path_[i] = '_';
    }
    const std::string contents = ocl::detail::read_file(path_, largest_file);
    if (!contents.empty()) condition_ = take(words_of(contents), contents.size() <= largest_file);
  }

  /// Empty if profiles are turned off.
  const std::string& path() const { return path_; }
  condition state() const { return condition_; }

  const char* describe_state() const {
    const char* descriptions[] = {"none", "in use", "ignored: it is damaged", "ignored: it is for another device",
                                  "ignored: it is from a later danube"};
    return descriptions[static_cast<int>(condition_)];
  }

  /// The name of a template's entry. Only the product has one for each type and shape.
  DANUBE_COLD static std::string entry_name(expression_type kind, element_type type = {}, product_shape shape = {}) {
    return detail::text(
        is_matrix_product(kind) ? "$0 $1 $2" : "$0",
        {expression_type_to_string(kind), opencl_name(type), product_shape_names[static_cast<int>(shape)]});
  }

  /// Whether there is such an entry, with ten words of plain digits. It has not been validated.
  DANUBE_COLD bool find(const std::string& name, template_parameters& found) const {
    const char* at = std::strstr(entries_.c_str(), detail::text(" $0 ", {name}).c_str());
    if (at == nullptr) return false;
    at += name.size() + 2;
    std::uint32_t numbers[sizeof found / sizeof(std::uint32_t)];
    for (std::uint32_t& number : numbers) {
      const std::size_t digits = std::strspn(at, "0123456789");
      const unsigned long long value = std::strtoull(at, nullptr, 10);
      if (digits == 0 || at[digits] != ' ' || value > UINT32_MAX) return false;
      number = static_cast<std::uint32_t>(value);
      at += digits + 1;
    }
    std::memcpy(&found, numbers, sizeof found);
    return true;
  }

  DANUBE_COLD static std::string line(const std::string& name, const template_parameters& given) {
    return detail::text(
        "$0 $1\n", {name, detail::text("$0 $1 $2 $3 $4 $5 $6 $7 $8 $9",
                                       {given.simd_width, given.local_size_0, given.local_size_1, given.tile_0,
                                        given.tile_1, given.depth, static_cast<std::uint32_t>(given.fetching_policy),
                                        given.stages, given.tensor_depth, given.groups_per_unit})});
  }

  /// Replaces the file by one with these lines, whole or not at all.
  DANUBE_COLD void save(const std::string& lines) const {
    const std::string body = detail::text("danube profile $0\n$1\n$2", {version, owner_, lines});
    if (path_.empty() || !ocl::detail::replace_file(path_, detail::text("$0$1\n", {body, seal(words_of(body))}))) {
      detail::fail<std::runtime_error>("cannot write the profile '$0'", {path_});
    }
  }

 private:
  static constexpr int version = 1;
  static constexpr std::size_t largest_file = std::size_t{1} << 20U;

  // The runs of printable ASCII, one space apart, so that line ends and byte order marks do not matter.
  DANUBE_COLD static std::string words_of(const std::string& text) {
    std::string words;
    bool follows_word = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool is_word = text[i] > ' ' && text[i] <= '~';
      if (is_word && !follows_word && !words.empty()) words.push_back(' ');
      if (is_word) words.push_back(text[i]);
      follows_word = is_word;
    }
    return words;
  }

  // FNV-1a, 64 bits.
  DANUBE_COLD static std::string seal(std::string_view words) {
    std::uint64_t hash = 0xcbf29ce484222325U;
    for (const char letter : words) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
    return detail::text("checksum $0", {hash});
  }

  DANUBE_COLD condition take(const std::string& words, bool is_whole) {
    const char* const opening = "danube profile ";
    if (std::strncmp(words.c_str(), opening, std::strlen(opening)) != 0) return condition::damaged;
    if (std::strtol(words.c_str() + std::strlen(opening), nullptr, 10) > version) return condition::newer;
    const std::size_t end = is_whole ? words.rfind(" checksum ") : std::string::npos;
    if (end == std::string::npos || seal({words.data(), end}) != words.c_str() + end + 1) return condition::damaged;
    const std::string head = detail::text("$0$1 $2 ", {opening, version, owner_});
    if (std::strncmp(words.c_str(), head.c_str(), head.size()) != 0) return condition::foreign;
    entries_.append(words, head.size() - 1);
    return condition::usable;
  }

  std::string owner_, path_, entries_;
  condition condition_ = condition::absent;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
