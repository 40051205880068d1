#pragma once

// Changing a kernel's machine code for an experiment. edit_safety.hpp says which changes keep its control flow and its
// addresses, and this file makes them.

#include <map>
#include <span>

#include "capture/experiment.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

struct FunctionCode;

enum class Edit {
  remove,
  broadcast,  // all lanes of a shared or constant access get one address
  always,     // the guard predicate is ignored
  never,
};
using Edits = std::map<std::size_t, Edit>;  // by the index of the instruction

// Whether the instruction is of a kind that `remove` or `broadcast` can be applied to.
bool allows(Edit edit, const Decoded& instruction, std::string_view text);

// Whether the instruction may run at another address, and is of a kind that the address probe does not hook.
bool is_plain_arithmetic(const Decoded& instruction, std::string_view text);

// NVIDIA does not document the encoding. So the fields that an edit would write are first read from each of the
// function's instructions, and compared with the disassembler's text. `bytes` is the function's code.
bool is_encoding_confirmed(const FunctionCode& function, std::span<const Decoded> code, std::string_view bytes);

// The instructions that differ after the edits. Where many in a row are removed, the rest close up and a branch jumps
// over the gap, because a NOP would still take an issue slot. No label moves.
std::vector<Patch> patches_for(const Edits& edits, const FunctionCode& function, std::span<const Decoded> code,
                               std::string_view bytes);

}  // namespace warpgauge
