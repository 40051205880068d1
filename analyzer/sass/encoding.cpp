#include "sass/encoding.hpp"

#include <cstring>

#include "sass/cubin.hpp"

namespace warpgauge {

Word::Word(std::string_view code, std::size_t index) {
  const std::string_view bytes = code.substr(index * instruction_bytes, instruction_bytes);
  std::memcpy(&bits_, bytes.data(), bytes.size());
}

Word Word::nop(unsigned stall_cycles) { return Word(0x7918, 0x000FE00000000000).set(stall, stall_cycles); }

Word Word::idle_shuffle() { return {0x00001FFFFFFF7589, 0x000FEA00000E0000}; }

// The distance counts in steps of four bytes. Compute capability 9.0 has moved its low eight bits.
Word Word::branch(std::int64_t bytes, int capability) {
  const auto steps = static_cast<std::uint64_t>(bytes / 4);
  Word word(0x7947, 0x000FEA0003800000);
  if (capability < 90) return word.set({34, 48}, steps);
  return word.set({16, 8}, steps).set({34, 48}, steps >> 8U);
}

std::uint64_t Word::get(Field field) const {
  return static_cast<std::uint64_t>(bits_ >> field.first & ((Bits{1} << field.width) - 1));
}

Word& Word::set(Field field, std::uint64_t value) {
  const Bits mask = ((Bits{1} << field.width) - 1) << field.first;
  bits_ = (bits_ & ~mask) | (Bits{value} << field.first & mask);
  return *this;
}

bool Word::branches_like(const Word& other) const {
  const auto plain = [](Word word) { return word.set(guard, always).set({105, 23}, 0); };
  return plain(*this) == plain(other);
}

std::optional<Word> Word::as_reduction() const {
  constexpr Field opcode{0, 12};
  constexpr Field result{16, 8};
  constexpr Field result_predicate{81, 3};
  const bool is_floating = get(opcode) == 0x9A3;
  if (!is_floating && get(opcode) != 0x9A8) return std::nullopt;
  // The two keep the flag for a 64-bit address in different bits.
  return Word(*this)
      .set(opcode, is_floating ? 0x9A6 : 0x98E)
      .set(result, 0)
      .set(result_predicate, 0)
      .set({70, 1}, 0)
      .set({90, 1}, 1);
}

int capability_of(std::string_view arch) {
  constexpr int unknown = 100;
  return static_cast<int>(
      parse_number(replace_all(replace_all(std::string(arch), "sm_", ""), "a", "")).value_or(unknown));
}

}  // namespace warpgauge
