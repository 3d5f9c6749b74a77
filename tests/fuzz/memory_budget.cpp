// The program's `operator new`, which enforces `fuzz::memory_budget`.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "fuzz/target.hpp"

namespace fuzz {
namespace {

thread_local std::size_t bytes_left = SIZE_MAX;

}  // namespace

memory_budget::memory_budget(std::size_t bytes) { bytes_left = bytes; }
memory_budget::~memory_budget() { bytes_left = SIZE_MAX; }

}  // namespace fuzz

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (bytes > fuzz::bytes_left) return nullptr;
  fuzz::bytes_left -= bytes;
  return std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }
