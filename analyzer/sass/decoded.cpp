#include "sass/decoded.hpp"

#include <array>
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
  if (operands.empty() || has_text(operands[0], "[") ||
      instruction.is("BRA BRX BRXU JMP JMX CALL RET EXIT BREAK BAR WARPSYNC NANOSLEEP BSSY BSYNC KILL"))
    return 0;
  if (operands.size() < 3) return 1;
  // A predicate can come before the result, as in "SHFL.DOWN PT, R3, R2, 0x10, 0x1f".
  if (is_predicate(operands[0])) return instruction.is("FCHK") || has_text(operands[1], "[") ? 1 : 2;
  // Carry-out predicates can follow the result, as in "IADD3 R0, P0, P1, R4, R2, R6".
  std::size_t count = 1;
  while (count + 1 < operands.size() && is_predicate(operands[count])) ++count;
  return count;
}

bool is_double(const Decoded& instruction) { return instruction.is("DADD DMUL DFMA DSETP DMNMX"); }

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
  const std::string_view shape = instruction.mnemonic.substr(instruction.opcode.size() + (is_sparse ? 3 : 0));
  const unsigned bits = instruction.is("DMMA")                                             ? 64
                        : instruction.has_modifier("TF32")                                 ? 32
                        : instruction.is("HMMA")                                           ? 16
                        : instruction.is("BMMA")                                           ? 1
                        : instruction.has_modifier("S4") || instruction.has_modifier("U4") ? 4
                                                                                           : 8;
  for (const std::string_view start : {".168", ".16x8x", ".88", ".8x8x"}) {
    const unsigned rows = is_a && !is_sparse && start.starts_with(".16") ? 16 : 8;
    if (const auto depth = number_after(shape, start))
      return std::clamp(rows * *depth * bits / bits_across_a_warp, 1U, most);
  }
  return 2;
}

unsigned result_registers(const Decoded& instruction) {
  if (instruction.opcode.ends_with("MMA")) return accumulator_registers(instruction);
  if (instruction.is("LDSM")) return instruction.has_modifier("4") ? 4 : 1 + instruction.has_modifier("2");
  if (instruction.is("I2F F2I F2F FRND")) return wide_sides_of_conversion(instruction).first ? 2 : 1;
  if (is_double(instruction) || instruction.has_modifier("WIDE")) return 2;
  if (instruction.is("CS2R")) return instruction.has_modifier("32") ? 1 : 2;
  return std::max(1U, instruction.width / register_bytes);
}

unsigned source_registers(const Decoded& instruction, std::size_t operand) {
  if (instruction.opcode.ends_with("GMMA")) return operand > 0 ? accumulator_registers(instruction) : 4;
  if (instruction.opcode.ends_with("MMA") && operand < 2) return factor_registers(instruction, operand == 0);
  if (instruction.opcode.ends_with("MMA")) return operand == 2 ? accumulator_registers(instruction) : 1;
  if (instruction.is("STSM")) return instruction.has_modifier("4") ? 4 : 1 + instruction.has_modifier("2");
  if (instruction.is("I2F F2I F2F FRND")) return wide_sides_of_conversion(instruction).second ? 2 : 1;
  if (is_double(instruction) || (instruction.has_modifier("WIDE") && operand == 2)) return 2;
  return std::max(1U, instruction.width / register_bytes);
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

void add_source(Decoded& instruction, std::string_view operand) {
  const auto position = static_cast<std::uint8_t>(instruction.sources.size());
  const unsigned count = source_registers(instruction, position);
  instruction.sources.push_back(operand);
  add_constant(instruction, operand, count);
  // Skip the descriptor in "desc[UR4][R2.64]", which is the same for all of a kernel's accesses.
  if (operand.starts_with("desc[") && has_text(operand, "][")) operand.remove_prefix(operand.find("][") + 1);
  const bool is_address = has_text(operand, "[");
  for (std::size_t at = 0; at < operand.size(); ++at) {
    if (at > 0 && (is_word_character(operand[at - 1]) || operand[at - 1] == '.')) continue;
    const std::string_view word = operand.substr(at, operand.find_first_of("+]", at) - at);
    std::vector<Register> registers;
    // Compute capability 7.5 does not mark a 64-bit address, and nor does a later compare-and-swap.
    const bool is_wide =
        has_text(word, ".64") ||
        (instruction.has_modifier("E") && instruction.is("LDG STG LD ST ATOM ATOMG RED") && !has_text(word, ".U32"));
    add_registers(registers, word, is_address ? 1 + is_wide : count);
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
      add_registers(writes, operands[i], result_registers(*this));
    } else {
      add_source(*this, operands[i]);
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

}  // namespace warpgauge
