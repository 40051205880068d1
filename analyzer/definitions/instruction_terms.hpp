#pragma once

#include <map>
#include <string>
#include <vector>

#include "definitions/formula/formula.hpp"
#include "definitions/yaml.hpp"

namespace warpgauge {

struct Family {
  std::string name, title, doc;
  Strings opcodes;
};

// How the addresses of a warp's lanes can relate, as JSON and the terms `pattern.*` name it.
inline const Strings access_pattern_names{"contiguous", "broadcast", "misaligned", "short_rows", "strided",
                                          "field",      "column",    "gather",     "irregular"};

// A name that has a value at each instruction. docs/writing-rules.md lists them.
struct InstructionTerm {
  // clang-format off
  enum class Kind {
    executed, threads, samples, global_sectors, excess_sectors, shared_wavefronts, excess_wavefronts, width,
    from_memory, per_thread, reaches_result, reaches_address, indirect, divides, fusable, combines_shared,
    combines_lanes, in_routine, loaded_factors, line, argument, unpacks, retries, varying_address, from_mma, copies,
    in_main_loop, in_epilogue, result_registers, pattern, opcode, modifier, family, text, formula,
  };
  // clang-format on
  std::string name, doc;
  Kind kind = Kind::formula;
  Strings texts;  // the term is 1 if one of these is the opcode, a modifier, the family, or part of the text
  Formula formula;
};

// The names that per-instruction formulas can use. Such a formula's slots are indices into `all`, in which every term
// comes after the terms that it uses.
class InstructionTerms {
 public:
  InstructionTerms();

  void define(const Yaml& name, const Yaml& body, const std::vector<Family>& families);
  Formula formula(const Yaml& node, const std::vector<Family>& families);

  std::vector<InstructionTerm> all;

 private:
  std::size_t slot_of(const std::string& name, const std::vector<Family>& families);
  std::size_t add(InstructionTerm term);

  std::map<std::string, std::size_t> slots_;  // by the name in lower case
};

}  // namespace warpgauge
