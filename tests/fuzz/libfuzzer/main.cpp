// libFuzzer's entry points. `--target=<name>` chooses the target; scripts/fuzz builds and runs this.
#include <cstdint>
#include <stdexcept>
#include <string>

#include "fuzz/target.hpp"

namespace {

const fuzz::target* chosen = nullptr;

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (int i = 1; i < *count; ++i) {
    for (const fuzz::target* target : {&fuzz::matrix_market(), &fuzz::stored_profile()}) {
      if ((*arguments)[i] == std::string("--target=") + target->name) chosen = target;
    }
  }
  if (chosen == nullptr)
    throw std::invalid_argument("name a target: --target=matrix_market or --target=stored_profile");
  return 0;
}

// Half of the mutations know the target's words, and bring in its samples.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  seeded::dice random(seed);
  if (random.one_in(2)) return LLVMFuzzerMutate(data, size, room);
  const std::string bytes = fuzz::mutated({data, data + (random.one_in(200) ? 0 : size)}, *chosen, random);
  return bytes.copy(reinterpret_cast<char*>(data), room);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->check({data, data + size});
  return 0;
}
}
