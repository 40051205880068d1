#pragma once

#include "options/measuring.hpp"
#include "service/check.hpp"

namespace warpgauge {

// The options of `check`.
class CheckOptions {
 public:
  // The parser must outlive this object.
  explicit CheckOptions(OptionParser& parser);

  CheckRequest parse(const Strings& arguments);
  // Checks the request, and that no output would replace an input.
  void validate(const Check& check);
  // Returns a function that builds the command to accept one kernel into the baseline. `check` must outlive it.
  [[nodiscard]] GateOptions::AcceptCommand accept_command(const Check& check) const;

  MeasureOptions measuring;
  OutputOptions output;

 private:
  OptionParser& parser_;
  CheckRequest request_;
  std::string baseline_, fail_on_;
};

}  // namespace warpgauge
