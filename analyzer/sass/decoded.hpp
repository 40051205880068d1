#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace warpgauge {

// The general, uniform and predicate registers, in one numbering.
using Register = std::uint16_t;

// A parsed SASS instruction. The text must outlive this object. NVIDIA does not document SASS operands, so an unknown
// opcode is assumed to follow the usual pattern: it writes its first operand and reads the others.
struct Decoded {
  enum class Use : std::uint8_t { value, address, condition };
  struct Read {
    Register from = 0;
    Use use = Use::value;
    std::uint8_t operand = 0;  // index into `sources`
  };
  struct Guard {
    Register predicate = 0;
    bool negated = false;
    bool operator==(const Guard&) const = default;
  };

  static constexpr Register first_uniform = 256, first_predicate = 512;

  explicit Decoded(std::string_view text);

  [[nodiscard]] bool has_modifier(std::string_view modifier) const;
  // Whether the opcode is in `opcodes`, a space-separated list.
  [[nodiscard]] bool is(std::string_view opcodes) const;
  // "HFMA2.MMA R3, -RZ, RZ, 0, 2.38e-07" is one of the compiler's ways to load a constant.
  [[nodiscard]] bool moves_constant_as_half() const;
  [[nodiscard]] bool is_move() const;
  [[nodiscard]] bool is_mma() const { return opcode.ends_with("MMA"); }
  [[nodiscard]] bool is_warpgroup_mma() const { return opcode.ends_with("GMMA"); }

  std::string_view mnemonic, opcode;
  unsigned width = 0;  // the bytes that each thread of a load or store moves
  std::optional<Guard> guard;
  std::vector<Register> writes;
  std::vector<std::string_view> sources;  // the operands that are not written
  std::vector<Read> reads;                // excludes the guard predicate
  // The byte range that the instruction reads in constant bank 0, which holds the kernel's arguments. With a computed
  // address, the range is the whole bank.
  std::uint32_t constants_begin = 0, constants_end = 0;
};

// The value of an operand such as "0x70".
std::optional<unsigned> immediate_in(std::string_view operand);

}  // namespace warpgauge
