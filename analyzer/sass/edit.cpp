#include "sass/edit.hpp"

#include <charconv>

#include "sass/cubin.hpp"
#include "sass/encoding.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view fixed_latency =
    "FADD FMUL FFMA FADD32I FMUL32I FFMA32I FMNMX FSET FSETP FSEL HADD2 HMUL2 HFMA2 HMNMX2 HSET2 HSETP2 F2FP I2FP F2IP "
    "I2IP I2I IADD3 VIADD IMAD IDP IABS IMNMX VIMNMX VIMNMX3 VIADDMNMX ISETP LEA LOP3 PLOP3 SHF BMSK SGXT VABSDIFF "
    "VABSDIFF4 MOV SEL PRMT P2R R2P";
constexpr std::string_view uniform_arithmetic = "UMOV ULDC UIADD3 UIMAD UISETP ULEA ULOP3 UPLOP3 USHF USEL UPRMT USGXT";
constexpr std::string_view long_arithmetic = "DADD DMUL DFMA DSETP HMMA IMMA DMMA";
constexpr std::string_view special_functions = "MUFU F2F F2I I2F FRND POPC FLO BREV FCHK";
constexpr std::string_view memory_accesses = "LDG LD STG ST LDGSTS RED REDG LDS STS LDSM STSM LDL STL LDC";
// The cubin's attributes list the offsets of some of these, so they stay where they are.
constexpr std::string_view removable_in_place = "ATOM ATOMG ATOMS SHFL BAR MEMBAR ERRBAR CGAERRBAR CCTL BRA";

constexpr unsigned cycles_to_set_a_scoreboard = 2;

bool is_relocated(std::string_view text) { return text.find_first_of("`@", 1) != std::string_view::npos; }

bool can_move(const Decoded& instruction, std::string_view text) {
  return !is_relocated(text) &&
         (instruction.is(fixed_latency) || instruction.is(uniform_arithmetic) || instruction.is(long_arithmetic) ||
          instruction.is(special_functions) || instruction.is(memory_accesses));
}

// Instructions with the same non-zero number may go through one queue.
int queue_of(const Decoded& instruction) {
  if (instruction.is(long_arithmetic)) return 1;
  if (instruction.is(special_functions)) return 2;
  if (instruction.is("LDC")) return 3;
  return instruction.is(memory_accesses) || instruction.is("ATOM ATOMG ATOMS SHFL MEMBAR CCTL") ? 4 : 0;
}

// The address of a shared or constant access, as the disassembler shows it: "[R3.X4+UR5+-0x10]".
struct ShownAddress {
  explicit ShownAddress(std::string_view text) {
    const std::size_t start = text.rfind('[') + 1;
    for (const auto& term : split(text.substr(start, text.find(']', start) - start), '+')) {
      const auto read = [&term](std::string_view prefix, std::int64_t& into, int base) {
        if (term.starts_with(prefix))
          std::from_chars(term.data() + prefix.size(), term.data() + term.size(), into, base);
      };
      read("R", base_register, 10);
      read("UR", uniform_register, 10);
      read(term.starts_with('-') ? "-0x" : "0x", offset, 16);
      if (term.starts_with('-')) offset = -offset;
    }
  }
  std::int64_t base_register = Word::zero_register, uniform_register = -1, offset = 0;
};

Word::Field offset_field(const Decoded& access) { return access.is("LDC") ? Word::Field{38, 16} : Word::Field{40, 24}; }
Word::Field uniform_field(const Decoded& access) { return {access.is("STS STSM") ? 64U : 32U, 6}; }

bool shows_address(Word word, const Decoded& access, std::string_view text) {
  const ShownAddress shown(text);
  Word expected = word;
  expected.set(Word::address_register, static_cast<std::uint64_t>(shown.base_register));
  expected.set(offset_field(access), static_cast<std::uint64_t>(shown.offset));
  if (shown.uniform_register >= 0)
    expected.set(uniform_field(access), static_cast<std::uint64_t>(shown.uniform_register));
  return expected == word;
}

bool shows_guard(Word word, std::string_view text) {
  if (!is_predicated(text)) return word.get(Word::guard) == Word::always;
  const char number = text[text.find('P') + 1];
  return word.get(Word::guard) == (number == 'T' ? Word::always : number - '0') + (text[1] == '!' ? 8U : 0U);
}

class Editor {
 public:
  Editor(const Edits& edits, const FunctionCode& function, std::span<const Decoded> code, std::string_view bytes)
      : function_(function), code_(code), capability_(capability_of(function.arch)), is_removed_(code.size()) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      words.emplace_back(bytes, i);
      if (code[i].is(long_arithmetic) || code[i].is_mma()) longest_latency_ = 40;
      if (code[i].is("DEPBAR") && code[i].sources.size() > 1 && code[i].sources[1] != "0x0")
        counted_scoreboards_ += text(i);
    }
    for (const auto& [i, edit] : edits) apply(i, edit);
    const bool loses_fences =
        std::any_of(edits.begin(), edits.end(), [&](const auto& entry) { return code[entry.first].is("MEMBAR"); });
    for (std::size_t i = 0; i < code.size() && loses_fences && capability_ == 90; ++i) {
      if (code[i].is("ATOMG") && code[i].writes.empty() && !code[i].has_modifier("EXCH") && has_text(text(i), "desc["))
        make_reduction(i);
    }
    for (std::size_t first = 0; first < code.size();) {
      std::size_t end = first + 1;
      while (end < code.size() && is_movable(first) && is_movable(end) && function.instructions[end].label.empty())
        ++end;
      if (!close_up(first, end)) replace_by_nops(first, end);
      first = end;
    }
  }

  std::vector<Word> words;

 private:
  [[nodiscard]] const std::string& text(std::size_t i) const { return function_.instructions[i].text; }
  [[nodiscard]] bool is_movable(std::size_t i) const { return can_move(code_[i], text(i)); }

  // A fence must know when an earlier atomic is done, so the compiler makes that return even if nothing uses its
  // result. Without fences it would be a reduction, which is done with once it has read its operands.
  void make_reduction(std::size_t i) {
    const std::optional<Word> reduction = words[i].as_reduction();
    const Control control = words[i].control();
    if (!reduction || i + 1 == words.size() || is_removed_[i]) return;
    words[i] = *reduction;
    if (!control.write_scoreboard) return;
    const unsigned board = control.read_scoreboard.value_or(*control.write_scoreboard);
    words[i].set(Word::write_scoreboard, Word::no_scoreboard).set(Word::read_scoreboard, board);
    words[i].set(Word::stall, std::max(control.stall_cycles, cycles_to_set_a_scoreboard));
    words[i + 1].set(Word::wait_mask, words[i + 1].get(Word::wait_mask) | 1U << board);
  }

  void apply(std::size_t i, Edit edit) {
    if (edit == Edit::broadcast) {
      // From compute capability 9.0 on, a kernel's shared memory starts after the driver's first KiB.
      const unsigned start = capability_ >= 90 && !code_[i].is("LDC") ? 0x400 : 0;
      words[i].set(Word::address_register, Word::zero_register).set(offset_field(code_[i]), start);
      if (ShownAddress(text(i)).uniform_register >= 0)
        words[i].set(uniform_field(code_[i]), Word::zero_uniform_register);
    } else if (edit == Edit::remove && !is_waited_for_by_others(i)) {
      is_removed_[i] = true;
    } else {
      words[i].set(Word::guard, edit == Edit::always ? Word::always : Word::never);
    }
  }

  // A queue keeps its order, so the compiler often gives only the last of several instructions a scoreboard, or counts
  // how many are still under way. Such an instruction must stay in the queue, with its guard off.
  [[nodiscard]] bool is_waited_for_by_others(std::size_t i) const {
    constexpr std::size_t farthest = 64;
    const Control control = words[i].control();
    for (const auto board : {control.read_scoreboard, control.write_scoreboard}) {
      if (board && has_text(counted_scoreboards_, concat("SB", *board))) return true;
    }
    if (!control.read_scoreboard && !control.write_scoreboard) return false;
    for (std::size_t before = i - std::min(i, farthest); before < i; ++before) {
      const bool is_off = is_removed_[before] || words[before].get(Word::guard) == Word::never;
      if (!is_off && queue_of(code_[before]) == queue_of(code_[i])) return true;
    }
    return false;
  }

  // The flag keeps an operand for the instruction that used to follow.
  [[nodiscard]] Word without_reuse(std::size_t i) const {
    return has_text(text(i), ".reuse") ? Word(words[i]).set(Word::reuse, 0) : words[i];
  }

  void replace_by_nops(std::size_t first, std::size_t end) {
    constexpr Word::Field stall_and_yield{105, 5};
    for (std::size_t i = first; i < end; ++i) {
      if (!is_removed_[i]) continue;
      words[i] = Word::nop(0)
                     .set(stall_and_yield, words[i].get(stall_and_yield))
                     .set(Word::wait_mask, words[i].get(Word::wait_mask));
      if (i > 0) words[i - 1] = without_reuse(i - 1);
    }
  }

  // An unknown opcode can have wider operands than are decoded, and descriptors are not, so registers count in groups.
  static int group_of(Register which) {
    return which >= Decoded::first_predicate ? which
           : which >= Decoded::first_uniform ? Decoded::first_uniform
                                             : which / 4;
  }

  [[nodiscard]] std::vector<int> groups_used_by(std::size_t i) const {
    std::vector<int> groups;
    for (const auto& read : code_[i].reads) groups.push_back(group_of(read.from));
    for (const Register written : code_[i].writes) groups.push_back(group_of(written));
    if (code_[i].guard) groups.push_back(group_of(code_[i].guard->predicate));
    if (code_[i].is(memory_accesses)) groups.push_back(group_of(Decoded::first_uniform));
    return groups;
  }

  // Straight-line code as it is being closed up. The hardware does not wait for a result of fixed latency: the stall
  // counts do. So an instruction stays as many cycles behind those that it may depend on as it was, up to the longest
  // latency, and takes over the scoreboard waits of those that were removed before it.
  struct Schedule {
    struct Cycle {
      unsigned was = 0, is = 0;
    };
    std::vector<Word> words;
    Cycle now;
    std::map<int, Cycle> written{{-1, {}}};  // by register group; -1 stands for all that came before this code
    std::uint64_t waits = 0;

    void add(Word word, const std::vector<int>& groups, unsigned longest_latency) {
      word.set(Word::wait_mask, word.get(Word::wait_mask) | std::exchange(waits, 0));
      unsigned earliest = std::min(now.was, longest_latency);
      for (const int group : groups) {
        if (const auto last = written.find(group); last != written.end())
          earliest = std::max(earliest, last->second.is + std::min(now.was - last->second.was, longest_latency));
      }
      if (!words.empty() && word.get(Word::wait_mask) != 0)
        earliest = std::max(earliest, now.is - words.back().control().stall_cycles + cycles_to_set_a_scoreboard);
      for (; now.is < earliest; ++now.is) {
        if (words.empty() || words.back().get(Word::stall) >= Word::longest_stall) words.push_back(Word::nop(0));
        words.back().set(Word::stall, words.back().get(Word::stall) + 1);
      }
      words.push_back(word);
    }
  };

  // False if that would save too little to pay for the branch.
  bool close_up(std::size_t first, std::size_t end) {
    constexpr std::size_t least_gap = 12;
    Schedule schedule;
    for (std::size_t i = first; i < end; ++i) {
      const unsigned stall = words[i].control().stall_cycles;
      if (is_removed_[i]) {
        schedule.waits |= words[i].get(Word::wait_mask);
      } else {
        schedule.add(without_reuse(i), groups_used_by(i), longest_latency_);
        for (const Register to : code_[i].writes) schedule.written[group_of(to)] = schedule.now;
        schedule.now.is += stall;
      }
      schedule.now.was += stall;
    }
    std::vector<int> all_groups;
    for (const auto& entry : schedule.written) all_groups.push_back(entry.first);
    schedule.add(Word::nop(1), all_groups, longest_latency_);
    if (schedule.words.size() + least_gap > end - first) return false;

    const auto gap = static_cast<std::int64_t>((end - first - schedule.words.size()) * instruction_bytes);
    schedule.words.back() =
        Word::branch(gap, capability_).set(Word::wait_mask, schedule.words.back().get(Word::wait_mask));
    std::copy(schedule.words.begin(), schedule.words.end(), words.begin() + static_cast<std::ptrdiff_t>(first));
    return true;
  }

  const FunctionCode& function_;
  std::span<const Decoded> code_;
  int capability_;
  std::vector<bool> is_removed_;
  unsigned longest_latency_ = 15;
  std::string counted_scoreboards_;  // the texts of the waits that let some instructions stay under way
};

}  // namespace

bool allows(Edit edit, const Decoded& instruction, std::string_view text) {
  if (edit == Edit::broadcast)
    return instruction.is("LDS STS LDSM STSM LDC") && !is_relocated(text) &&
           ShownAddress(text).base_register != Word::zero_register &&
           !(instruction.is("LDC") && (has_text(text, "UR") || instruction.has_modifier("IL")));
  if (instruction.is("BAR")) return instruction.has_modifier("SYNC") || instruction.has_modifier("ARV");
  return instruction.is(removable_in_place) || (can_move(instruction, text) && !instruction.is(uniform_arithmetic));
}

bool is_plain_arithmetic(const Decoded& instruction, std::string_view text) {
  return can_move(instruction, text) && (!instruction.is(memory_accesses) || instruction.is("LDC"));
}

bool is_encoding_confirmed(const FunctionCode& function, std::span<const Decoded> code, std::string_view bytes) {
  // Later cubins hold a second form of their code, which the driver may use in place of the edited one.
  constexpr int newest = 90;
  const int capability = capability_of(function.arch);
  const auto branch_over = [capability](std::int64_t count) {
    return Word::branch(count * instruction_bytes, capability);
  };
  // Each function is followed by a branch to itself.
  if (capability > newest || code.empty() || bytes.size() <= code.size() * instruction_bytes ||
      !Word(bytes, code.size()).branches_like(branch_over(-1)))
    return false;
  std::map<std::string, std::int64_t> labelled;
  for (std::size_t i = 0; i < code.size(); ++i) {
    for (const auto& label : split(function.instructions[i].label, ' '))
      labelled[concat("BRA `(", label, ')')] = static_cast<std::int64_t>(i);
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::string& text = function.instructions[i].text;
    const Word word(bytes, i);
    const auto target = labelled.find(text.substr(is_predicated(text) ? text.find(' ') + 1 : 0));
    if (!shows_guard(word, text) || (allows(Edit::broadcast, code[i], text) && !shows_address(word, code[i], text)) ||
        (target != labelled.end() &&
         !word.branches_like(branch_over(target->second - static_cast<std::int64_t>(i) - 1))))
      return false;
  }
  return true;
}

std::vector<Patch> patches_for(const Edits& edits, const FunctionCode& function, std::span<const Decoded> code,
                               std::string_view bytes) {
  const std::vector<Word> words = Editor(edits, function, code, bytes).words;
  std::vector<Patch> patches;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != Word(bytes, i))
      patches.push_back({function.instructions[i].offset, words[i].low(), words[i].high()});
  }
  return patches;
}

}  // namespace warpgauge
