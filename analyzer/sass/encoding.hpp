#pragma once

// The fields of a 128-bit instruction that experiments change, from compute capability 7.5 to 9.0.

#include <cstdint>
#include <string_view>

#include "sass/instruction.hpp"

namespace warpgauge {

class Word {
 public:
  struct Field {
    unsigned first, width;
  };
  static constexpr Field guard{12, 4};  // a predicate's number, and a bit that negates it
  static constexpr Field address_register{24, 8};
  static constexpr Field stall{105, 4};
  static constexpr Field write_scoreboard{110, 3};
  static constexpr Field read_scoreboard{113, 3};
  static constexpr Field wait_mask{116, 6};
  static constexpr Field reuse{122, 4};
  static constexpr unsigned always = 7, never = 15, no_scoreboard = 7;
  static constexpr unsigned zero_register = 255, zero_uniform_register = 63;
  // A longer stall needs the yield flag.
  static constexpr unsigned longest_stall = 11;

  // The instruction with this index.
  Word(std::string_view code, std::size_t index);
  static Word nop(unsigned stall_cycles);
  // SHFL.IDX PT, RZ, RZ, RZ, 0x1f, which changes nothing.
  static Word idle_shuffle();
  // Jumps over `bytes` that follow it.
  static Word branch(std::int64_t bytes, int capability);

  [[nodiscard]] std::uint64_t get(Field field) const;
  Word& set(Field field, std::uint64_t value);
  [[nodiscard]] Control control() const { return Control(static_cast<std::uint32_t>(get({105, 21}))); }
  // Whether both are the same branch, apart from their guards and their scheduling.
  [[nodiscard]] bool branches_like(const Word& other) const;
  // On compute capability 9.0: the REDG that does what this ATOMG does, but returns nothing.
  [[nodiscard]] std::optional<Word> as_reduction() const;
  [[nodiscard]] std::uint64_t low() const { return get({0, 64}); }
  [[nodiscard]] std::uint64_t high() const { return get({64, 64}); }
  bool operator==(const Word&) const = default;

 private:
  __extension__ using Bits = unsigned __int128;
  Word(std::uint64_t low, std::uint64_t high) : bits_(Bits{high} << 64U | low) {}

  Bits bits_ = 0;
};

// 90 for "sm_90a".
int capability_of(std::string_view arch);

}  // namespace warpgauge
