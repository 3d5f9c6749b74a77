// What the fuzz targets share: their form, their mutations and a budget of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/seeds.hpp"

namespace fuzz {

struct target {
  const char* name;
  /// Throws if the reader breaks a property on these bytes. Returns whether it took anything from them.
  bool (*check)(const std::string& bytes);
  std::vector<std::string> samples, words;
};

const target& matrix_market();
const target& stored_profile();

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("broken property: ") + property);
}

/// While it lives, `operator new` throws once this thread has asked for more bytes in all. Freed bytes count too, so
/// it also bounds the work that is done on memory.
class memory_budget {
 public:
  explicit memory_budget(std::size_t bytes);
  memory_budget(const memory_budget&) = delete;
  memory_budget& operator=(const memory_budget&) = delete;
  ~memory_budget();
};

/// One change to a byte, a word or a line, or a fresh sample.
inline std::string mutated(std::string bytes, const target& of, seeded::dice& random) {
  const std::string& sample = of.samples[random.below(of.samples.size())];
  if (bytes.empty()) return sample;
  const std::string& word = of.words[random.below(of.words.size())];
  const std::size_t at = random.below(bytes.size());
  const char* const separators = random.one_in(3) ? "\n" : " \n";
  const std::size_t begin = at == 0 ? 0 : bytes.find_last_of(separators, at - 1) + 1;
  const std::size_t length = std::min(bytes.find_first_of(separators, at), bytes.size()) - begin;
  switch (random.below(10)) {
    case 0: return bytes.replace(at, 1, 1, static_cast<char>(random.below(256)));
    case 1: return bytes.insert(at, word);
    case 2: return bytes.erase(begin, length + 1);
    case 3: return bytes.insert(begin, bytes.substr(begin, length + 1));
    case 4: return bytes.substr(0, at) + sample.substr(random.below(sample.size() + 1));
    case 5: return bytes.replace(begin, length, std::to_string(random.below(9)));
    default: return bytes.replace(begin, length, word);
  }
}

}  // namespace fuzz
