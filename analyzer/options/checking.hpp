#pragma once

#include "options/measuring.hpp"
#include "service/check.hpp"

namespace warpgauge {

// The options of `check`.
class CheckOptions {
 public:
  // The parser must outlast this.
  explicit CheckOptions(OptionParser& parser);

  CheckRequest parse(const Strings& arguments);
  // Checks the request, and that no output would replace an input.
  void validate(const Check& check);
  // Gives the command that accepts one kernel into the baseline. It refers to the check.
  [[nodiscard]] GateOptions::AcceptCommand accept_command(const Check& check) const;

  MeasureOptions measuring;
  OutputOptions output;

 private:
  OptionParser& parser_;
  CheckRequest request_;
  std::string baseline_, fail_on_;
};

}  // namespace warpgauge
