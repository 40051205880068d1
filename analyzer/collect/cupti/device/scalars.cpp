#include "collect/cupti/device/scalars.hpp"

#include "collect/cupti/device/kernel_call.hpp"

namespace warpgauge {
namespace {

constexpr std::int64_t any_pointer = -1;
constexpr std::size_t most_scalars = 64;

std::int64_t digest(std::uint64_t word) { return static_cast<std::int64_t>(word * 0x9E3779B97F4A7C15U >> 48U); }

// Two 32-bit sizes side by side can look like any address, so only the allocations can tell.
bool is_pointer(std::uint64_t word, const ProcessState& process) {
  if (word >> 32U == 0 || word >> 57U != 0) return false;
  unsigned type = 0;
  return process.memory.find(word) || (process.attached_late &&
                                       WARPGAUGE_LOOK_UP(driver_symbol, cuPointerGetAttribute)(
                                           &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word) == CUDA_SUCCESS &&
                                       type != 0);
}

std::int64_t whole_parameter(std::uint64_t word, std::size_t size, const ProcessState& process) {
  // A byte that is no bool is most often an empty functor, which nothing has written.
  if (size == 1) return word == 1 ? 1 : 0;
  if (word >> 31U == 0) return static_cast<std::int64_t>(word);
  // No size is this large, and no double this small.
  const bool is_address = word >> 40U != 0 && word >> 57U == 0;
  return is_address || is_pointer(word, process) ? any_pointer : digest(word);
}

}  // namespace

Scalars scalars_of(std::span<const char> bytes, const std::vector<Span>& parameters, bool looks_into_structures,
                   const ProcessState& process) {
  constexpr std::size_t word = 8;
  constexpr std::size_t half = 4;
  Scalars scalars;
  std::size_t count = 0;
  const auto add = [&](std::int64_t value) {
    if (count++ < most_scalars) return scalars.push_back(value);
    std::int64_t& shared = scalars[most_scalars / 2 + count % (most_scalars / 2)];
    shared = digest(static_cast<std::uint64_t>(shared) << 32U ^ static_cast<std::uint64_t>(value));
  };
  for (const Span parameter : parameters) {
    if (parameter.size == 0 || parameter.end() > bytes.size()) continue;
    if (parameter.size <= word) {
      add(whole_parameter(word_at(bytes, parameter.base, parameter.size), parameter.size, process));
      continue;
    }
    for (std::size_t at = parameter.base; looks_into_structures && at + half <= parameter.end(); at += half) {
      const std::size_t aligned = at - at % word;
      const bool in_pointer = aligned >= parameter.base && aligned + word <= parameter.end() &&
                              is_pointer(word_at(bytes, aligned, word), process);
      add(in_pointer ? any_pointer : digest(word_at(bytes, at, half)));
    }
  }
  return scalars;
}

}  // namespace warpgauge
