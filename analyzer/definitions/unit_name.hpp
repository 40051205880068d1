#pragma once

#include "base/text.hpp"

namespace warpgauge {

// The usual spelling of a unit that reports scale or show as a percentage, so that "BYTE" and "bytes" mean "byte". Any
// other unit stays as it is.
inline std::string usual_unit_name(const std::string& unit) {
  const std::string wanted = replace_all(replace_all(lower(unit), "bytes", "byte"), "flops/", "flop/");
  for (const char* name : {"ns", "byte", "byte/s", "Hz", "FLOP/s", "share", "percent"}) {
    if (lower(name) == wanted) return name;
  }
  return unit;
}

}  // namespace warpgauge
