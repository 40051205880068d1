#pragma once

#include "analysis/source/listing.hpp"

namespace warpgauge {

// The live registers throughout a listing that has a disassembly.
struct RegisterPressure {
  explicit RegisterPressure(const Listing& code);

  std::vector<std::size_t> by_row;
  std::vector<std::size_t> by_line;  // the most at any of a line's instructions
  std::size_t peak = 0;
  // "At most 154 registers are live, at gemm.cu:95: 128 from HGMMA at line 95, 16 from LDS at line 80, and 10 others."
  std::string peak_text;
};

}  // namespace warpgauge
