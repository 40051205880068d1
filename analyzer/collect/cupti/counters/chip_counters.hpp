#pragma once

#include <optional>
#include <string>

#include "protocol/request.hpp"

namespace warpgauge {

// One chip's counters. This needs CUPTI, but no GPU.
class ChipCounters : public CounterList {
 public:
  struct Description {
    std::string text, unit;
    Strings suffixes;
  };
  [[nodiscard]] virtual Strings base_names() const = 0;
  [[nodiscard]] virtual std::optional<Description> describe(const std::string& base_name) const = 0;
  [[nodiscard]] virtual std::uint32_t passes_for(const Strings& counters) const = 0;
};

}  // namespace warpgauge
