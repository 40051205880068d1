#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// A launch's time account, in words. It refers to the launch, which must have an account.
struct AccountView {
  struct Part {
    const TimePart* whole;
    std::size_t index;     // in the launch's account
    double share;          // of the duration
    std::string text;      // "310 us integer division"
    std::string lines;     // "sum.cu:13, 14", or ""
    std::string remark{};  // "measured", or ""
  };

  AccountView(const Report& report, const LaunchReport& launch);

  // "613 us against a floor of about 90 us (6.8x headroom)". A format chooses how many digits `ratio` has.
  [[nodiscard]] std::string opening(const std::string& ratio) const;
  // The opening, and then the parts: "...: 310 us integer division (sum.cu:13), 213 us unexplained."
  [[nodiscard]] std::string sentence() const;

  double duration, headroom;
  std::vector<Part> parts;  // the floor first; those too small to matter are left out
};

}  // namespace warpgauge
