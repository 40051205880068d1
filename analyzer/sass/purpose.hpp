#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "capture/capture.hpp"
#include "sass/control_flow.hpp"
#include "sass/decoded.hpp"

namespace warpgauge {

// A bit for each eight bytes of a kernel's arguments. The last one stands for all further bytes.
using ArgumentMask = std::bitset<128>;
std::size_t argument_bit(std::uint32_t offset);

// The role of an instruction, as far as the data flow through registers shows it.
struct Purpose {
  bool from_memory = false;      // it depends on a loaded value
  bool from_mma = false;         // it depends on the result of an MMA
  bool per_thread = false;       // it can differ among the threads of a block
  bool reaches_result = false;   // its result flows into a stored value
  bool reaches_address = false;  // its result flows into an address
  bool indirect = false;         // a memory access whose address depends on a loaded value
  bool varying_address = false;  // a memory access whose address can differ among the threads
  bool divides = false;          // it is part of an integer division or remainder, which the GPU has no instruction for
  bool fusable = false;          // a multiplication whose only use is an addition, so that the two could be one FMA
  bool copies = false;           // a store to shared memory of the unchanged result of one global load
  // A reduction step: stores to shared memory the sum or maximum of values loaded from there.
  bool combines_shared = false;
  bool combines_lanes = false;  // a warp reduction step: the sum or maximum of a value and its shuffled copy
  bool in_routine = false;      // it is part of a subroutine of the math library, which has no source lines
  bool unpacks =
      false;  // it shifts, masks or offsets a loaded integer on its way to a conversion to float, or is that conversion
  bool retries = false;         // a branch back to a compare-and-swap that has failed
  unsigned loaded_factors = 0;  // for an FMA, how many of its factors are loaded values, apart from conversions
  ArgumentMask address_from;    // for a memory access, the kernel arguments that flow into its address
};

// Whether the subroutine belongs to the math library, such as double-precision pow or the slow path of a division.
bool is_library_routine(const FunctionCode& function, const ControlFlow::Subroutine& subroutine);

// Returns one Purpose for each instruction.
std::vector<Purpose> purposes_of(const FunctionCode& function, std::span<const Decoded> code);

}  // namespace warpgauge
