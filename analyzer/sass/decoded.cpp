#include "sass/decoded.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <limits>

#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

constexpr unsigned register_bytes = 4;
constexpr Register first_uniform = Decoded::first_uniform;
constexpr Register first_predicate = Decoded::first_predicate;
constexpr Register first_uniform_predicate = 520;
constexpr Register predicate_count = 7;
constexpr std::string_view texture_reads = "TEX TLD TLD4 TXD";

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::optional<unsigned> number_after(std::string_view word, std::string_view prefix, int base = 10) {
  unsigned number = 0;
  const bool found =
      word.starts_with(prefix) &&
      std::from_chars(word.data() + prefix.size(), word.data() + word.size(), number, base).ec == std::errc();
  return found ? std::optional(number) : std::nullopt;
}

// Returns nullopt for RZ, PT and their uniform versions, which are constants.
std::optional<Register> register_at(std::string_view text) {
  constexpr auto files = std::to_array<std::pair<std::string_view, Register>>(
      {{"R", 0}, {"UR", first_uniform}, {"P", first_predicate}, {"UP", first_uniform_predicate}});
  for (const auto& [prefix, first] : files) {
    if (const auto number = number_after(text, prefix); number && *number < first_uniform)
      return static_cast<Register>(first + *number);
  }
  return std::nullopt;
}

bool is_predicate(std::string_view operand) {
  return operand == "PT" || operand == "UPT" || register_at(operand).value_or(0) >= first_predicate;
}

std::vector<std::string_view> operands_of(std::string_view text) {
  std::vector<std::string_view> operands;
  text = text.substr(0, text.find_first_of("`("));  // drop a branch's targets
  while (!trim(text).empty()) {
    const std::size_t end = std::min(text.find(','), text.size());
    operands.push_back(trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return operands;
}

std::size_t written_operands(const Decoded& instruction, const std::vector<std::string_view>& operands) {
  if (operands.empty() || has_text(operands[0], "[") || operands[0].starts_with("0x") ||
      instruction.is("BRA BRX BRXU JMP JMX CALL RET EXIT BREAK BAR WARPSYNC NANOSLEEP BSSY BSYNC KILL"))
    return 0;
  if (operands.size() < 3) return 1;
  // A texel and a load of 256 bits each fill two groups of registers.
  if (instruction.is(texture_reads) || instruction.has_modifier("256")) return 2 + is_predicate(operands[0]);
  // From compute capability 12.0, two predicates come first: "IMNMX.U64 PT, PT, R14, R12, R14, PT, !PT".
  if (instruction.is("IMNMX UIMNMX") && is_predicate(operands[0])) return 3;
  // A predicate can come before the result, as in "SHFL.DOWN PT, R3, R2, 0x10, 0x1f".
  if (is_predicate(operands[0])) return instruction.is("FCHK") || has_text(operands[1], "[") ? 1 : 2;
  // Carry-out predicates can follow the result, as in "IADD3 R0, P0, P1, R4, R2, R6".
  std::size_t count = 1;
  while (count + 1 < operands.size() && is_predicate(operands[count])) ++count;
  return count;
}

// Whether every register operand is a pair. A 64-bit shift is not such: it names both halves.
bool works_on_pairs(const Decoded& instruction) {
  return instruction.is("DADD DMUL DFMA DSETP DMNMX") ||
         (instruction.is("ISETP UISETP IMNMX UIMNMX") &&
          (instruction.has_modifier("S64") || instruction.has_modifier("U64")));
}

// The 2 of "UTMALDG.2D", or of the operand "2D" of a texture instruction.
unsigned dimensions_in(std::string_view text) {
  for (unsigned count = 5; count > 1; --count) {
    if (has_text(text, concat(count, 'D'))) return count;
  }
  return 1;
}

// "LDTM.16dp256bit.x2" moves two tiles of tensor memory, each of 16 x 256 bits. The default tile is a word a lane.
unsigned tensor_memory_registers(const Decoded& instruction) {
  const std::size_t repeats = instruction.mnemonic.find(".x");
  const unsigned tiles =
      repeats == std::string_view::npos ? 1 : number_after(instruction.mnemonic.substr(repeats), ".x").value_or(1);
  const unsigned each = instruction.has_modifier("16dp256bit") ? 4 : 1 + instruction.has_modifier("16dp128bit");
  return std::min<unsigned>(first_uniform, tiles * each);
}

// The registers of one data operand of a load or store.
unsigned data_registers(const Decoded& instruction) {
  if (instruction.is("LDSM STSM")) return instruction.has_modifier("4") ? 4 : 1 + instruction.has_modifier("2");
  if (instruction.is("LDTM STTM")) return tensor_memory_registers(instruction);
  return std::clamp(instruction.width / register_bytes, 1U, 4U);
}

// Whether the result and the source of a conversion are 64 bits wide. The mnemonic names the result's type first, and
// omits 32-bit types, which are the default.
std::pair<bool, bool> wide_sides_of_conversion(const Decoded& instruction) {
  const bool wide_float = instruction.has_modifier("F64");
  const bool wide_integer = instruction.has_modifier("S64") || instruction.has_modifier("U64");
  if (instruction.is("I2F")) return {wide_float, wide_integer};
  if (instruction.is("F2I")) return {wide_integer, wide_float};
  if (instruction.is("FRND")) return {wide_float, wide_float};
  const bool widens = instruction.is("F2F") && instruction.mnemonic.starts_with("F2F.F64");
  return {widens, instruction.is("F2F") && wide_float && !widens};
}

unsigned accumulator_registers(const Decoded& instruction) {
  if (const auto columns = number_after(instruction.mnemonic.substr(instruction.opcode.size()), ".64x"))
    return std::min<unsigned>(first_uniform, *columns / (instruction.has_modifier("F16") ? 4 : 2));
  if (instruction.is("DMMA")) return has_text(instruction.mnemonic, ".16x8x") ? 8 : 4;
  return instruction.has_modifier("F16") || instruction.has_modifier("8816") ? 2 : 4;
}

// A warp's 32 lanes share a factor of an MMA: A has M x K elements, and B has K x 8. The mnemonic gives M, 8 and K, as
// in "HMMA.16816" or "DMMA.16x8x4".
unsigned factor_registers(const Decoded& instruction, bool is_a) {
  constexpr unsigned bits_across_a_warp = 32 * 32;
  constexpr unsigned most = 16;
  const bool is_sparse = instruction.has_modifier("SP");
  const std::size_t skipped = (is_sparse ? 3 : 0) + (instruction.has_modifier("SF") ? 3 : 0);
  const std::string_view shape = instruction.mnemonic.substr(instruction.opcode.size() + skipped);
  const bool has_nibbles = instruction.is("OMMA") || instruction.has_modifier("S4") || instruction.has_modifier("U4");
  const unsigned bits = instruction.is("DMMA")             ? 64
                        : instruction.has_modifier("TF32") ? 32
                        : instruction.is("HMMA")           ? 16
                        : instruction.is("BMMA")           ? 1
                        : has_nibbles                      ? 4
                                                           : 8;
  for (const std::string_view start : {".168", ".16x8x", ".88", ".8x8x"}) {
    const unsigned rows = is_a && !is_sparse && start.starts_with(".16") ? 16 : 8;
    if (const auto depth = number_after(shape, start))
      return std::clamp(rows * *depth * bits / bits_across_a_warp, 1U, most);
  }
  return 2;
}

// The second result operand takes the first two components, and the first takes the rest. A mask may end the operands.
unsigned texel_registers(const std::vector<std::string_view>& operands, std::size_t operand) {
  const auto components =
      static_cast<unsigned>(std::popcount(number_after(operands.back(), "0x", 16).value_or(15) & 15U));
  const unsigned in_second = std::min(components, 2U);
  return operand == (is_predicate(operands[0]) ? 2U : 1U) ? in_second : std::max(1U, components - in_second);
}

unsigned result_registers(const Decoded& instruction) {
  if (instruction.is_mma()) return accumulator_registers(instruction);
  if (instruction.is("I2F F2I F2F FRND")) return wide_sides_of_conversion(instruction).first ? 2 : 1;
  if (works_on_pairs(instruction) || instruction.is("FADD2 FMUL2 FFMA2 LEPC") || instruction.has_modifier("WIDE"))
    return 2;
  if (instruction.is("SYNCS")) return 2;  // the state of an mbarrier
  if (instruction.is("CS2R")) return instruction.has_modifier("32") ? 1 : 2;
  return data_registers(instruction);
}

unsigned source_registers(const Decoded& instruction, std::size_t operand) {
  if (instruction.is_warpgroup_mma()) return operand > 0 ? accumulator_registers(instruction) : 4;
  if (instruction.opcode.starts_with("UTC")) return 1;
  if (instruction.is_mma() && operand < 2) return factor_registers(instruction, operand == 0);
  if (instruction.is_mma()) return operand == 2 ? accumulator_registers(instruction) : 1;
  if (instruction.is("I2F F2I F2F FRND")) return wide_sides_of_conversion(instruction).second ? 2 : 1;
  const bool adds_a_pair =
      instruction.has_modifier("WIDE") || (instruction.is("IMAD UIMAD") && instruction.has_modifier("HI"));
  if (works_on_pairs(instruction) || (adds_a_pair && operand == 2)) return 2;
  if (instruction.is("SULD SUST") && operand >= 1U + instruction.is("SUST")) return 1;  // the surface's handle
  return data_registers(instruction);
}

// How many registers start at one that stands in brackets.
unsigned address_registers(const Decoded& instruction, std::string_view operand, std::size_t position) {
  if (operand.starts_with("gdesc[")) return instruction.is_warpgroup_mma() ? 4 : 2;
  if (instruction.is("SULD SUST SUATOM SURED")) return dimensions_in(instruction.mnemonic);
  // A shared address, for a load also that of its mbarrier, and the coordinates; then the address of the descriptor.
  if (instruction.is("UTMALDG UTMASTG UTMAREDG") && position == 0)
    return 1 + instruction.is("UTMALDG") + dimensions_in(instruction.mnemonic);
  if (instruction.is("UTMALDG UTMASTG UTMAREDG UBLKCP UBLKRED")) return 2;
  // Compute capability 7.5 does not mark a 64-bit address, and nor does a later compare-and-swap.
  return 1 + (instruction.has_modifier("E") && instruction.is("LDG STG LD ST ATOM ATOMG RED"));
}

// "PR" stands for all predicates.
void add_registers(std::vector<Register>& to, std::string_view word, unsigned count) {
  const auto first = word == "PR" ? first_predicate : register_at(word);
  if (word == "PR") count = predicate_count;
  if (word != "PR" && first >= first_predicate) count = 1;
  for (unsigned i = 0; first && i < count; ++i) to.push_back(static_cast<Register>(*first + i));
}

void add_constant(Decoded& instruction, std::string_view operand, unsigned registers) {
  constexpr std::string_view bank = "c[0x0][";
  const std::size_t at = operand.find(bank);
  if (at == std::string_view::npos) return;
  const std::string_view place = operand.substr(at + bank.size());
  const auto offset = place.starts_with("RZ]") ? 0 : number_after(place, "0x", 16);
  instruction.constants_begin = offset.value_or(0);
  instruction.constants_end = offset ? *offset + registers * register_bytes : std::numeric_limits<std::uint32_t>::max();
}

void add_source(Decoded& instruction, std::string_view operand, std::string_view text) {
  const auto position = static_cast<std::uint8_t>(instruction.sources.size());
  const unsigned count = has_text(operand, ".F32x2")                      ? 2
                         : position == 0 && instruction.is(texture_reads) ? dimensions_in(text)
                                                                          : source_registers(instruction, position);
  instruction.sources.push_back(operand);
  add_constant(instruction, operand, count);
  // Skip the descriptor in "desc[UR4][R2.64]", which is the same for all of a kernel's accesses.
  if (operand.starts_with("desc[") && has_text(operand, "][")) operand.remove_prefix(operand.find("][") + 1);
  const bool is_address = has_text(operand, "[");
  for (std::size_t at = 0; at < operand.size(); ++at) {
    if (at > 0 && (is_word_character(operand[at - 1]) || operand[at - 1] == '.')) continue;
    const std::string_view word = operand.substr(at, operand.find_first_of("+]", at) - at);
    std::vector<Register> registers;
    add_registers(registers, word,
                  !is_address              ? count
                  : has_text(word, ".64")  ? 2
                  : has_text(word, ".U32") ? 1
                                           : address_registers(instruction, operand, position));
    for (const Register from : registers) {
      const auto use = is_address ? Decoded::Use::address : Decoded::Use::value;
      // With .X, a predicate is a carry-in and so part of the value. Any other predicate is a condition.
      const bool chooses = from >= first_predicate && !instruction.has_modifier("X");
      instruction.reads.push_back({from, chooses ? Decoded::Use::condition : use, position});
    }
  }
}

}  // namespace

Decoded::Decoded(std::string_view text)
    : mnemonic(mnemonic_of(text)), opcode(opcode_of(text)), width(access_width(mnemonic)) {
  if (is_predicated(text)) {
    const bool negated = text.starts_with("@!");
    if (const auto predicate = register_at(text.substr(negated ? 2 : 1))) guard = {*predicate, negated};
  }
  const auto operands = operands_of(text.substr(mnemonic.data() + mnemonic.size() - text.data()));
  const std::size_t written = written_operands(*this, operands);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i < written) {
      add_registers(writes, operands[i], is(texture_reads) ? texel_registers(operands, i) : result_registers(*this));
    } else {
      add_source(*this, operands[i], text);
    }
  }
}

bool Decoded::has_modifier(std::string_view modifier) const {
  return has_word(mnemonic.substr(opcode.size()), modifier, '.');
}

bool Decoded::is(std::string_view opcodes) const { return has_word(opcodes, opcode, ' '); }

bool Decoded::moves_constant_as_half() const {
  return opcode == "HFMA2" && sources.size() > 1 && sources[0] == "-RZ" && sources[1] == "RZ";
}

bool Decoded::is_move() const {
  return is("MOV UMOV") || (is("IMAD") && has_modifier("MOV")) || moves_constant_as_half();
}

std::optional<unsigned> immediate_in(std::string_view operand) {
  if (!operand.starts_with("0x")) return std::nullopt;
  unsigned number = 0;
  std::from_chars(operand.data() + 2, operand.data() + operand.size(), number, 16);
  return number;
}

}  // namespace warpgauge
