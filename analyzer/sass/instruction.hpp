#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "capture/capture.hpp"

namespace warpgauge {

// The scheduling fields that the compiler puts into every instruction. NVIDIA does not document them.
struct Control {
  explicit Control(std::uint32_t bits);

  unsigned stall_cycles;
  bool yields;
  std::optional<unsigned> write_scoreboard;  // released when the result arrives
  std::optional<unsigned> read_scoreboard;   // released when the operands have been read
  unsigned wait_mask;

  // Formats the fields as in "[B--2---:R-:W-:Y:S08]": wait mask, read and write scoreboards, yield flag, stall cycles.
  [[nodiscard]] std::string text() const;
};

inline constexpr unsigned scoreboard_count = 6;

// For "@P0 LDG.E.128 R4, desc[UR4][R2.64]", the mnemonic is "LDG.E.128" and the opcode is "LDG".
std::string_view mnemonic_of(std::string_view text);
std::string_view opcode_of(std::string_view text);
bool is_predicated(std::string_view text);
// The bytes that each thread of a load or store moves.
unsigned access_width(std::string_view text);
// The stack address, such as "[R1+0x10", if the instruction accesses a fixed offset from the stack pointer; otherwise
// "".
std::string stack_slot(const std::string& text);
// Which of R, UR, SR, P (predicates) and C (the constant bank) the instruction uses.
Strings register_kinds(std::string_view text);

// The line in the user's own code: the innermost inlined call outside the toolkit's and the system's headers.
std::optional<SourcePlace> user_place(const FunctionCode& function, const Instruction& instruction);
// The user's line that calls the inlined function which holds that line, if there is one.
std::optional<SourcePlace> calling_place(const FunctionCode& function, const Instruction& instruction);
// Whether the path is a source file of Triton's own functions, such as tl.sum. Their line information does not say
// where they were called.
bool is_tritons_own(std::string_view path);
// If the line table omits a statement, it is searched for in this many source lines after the preceding statement.
inline constexpr std::uint32_t lines_to_lost_statement = 6;

// The index of the instruction at the offset.
std::optional<std::size_t> index_at(const FunctionCode& function, std::uint32_t offset);

}  // namespace warpgauge
