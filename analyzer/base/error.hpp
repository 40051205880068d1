#pragma once

#include <stdexcept>
#include <string>

namespace warpgauge {

// If several codes apply, the process exits with the highest.
enum class ExitCode { done = 0, violation = 1, bad_input = 2, unmeasured = 3, program_failed = 4 };

// A failure whose message is written for the user.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

// Bad usage, definition or file.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(ExitCode::bad_input, message) {}
};

class MeasureError : public Error {
 public:
  explicit MeasureError(const std::string& message) : Error(ExitCode::unmeasured, message) {}
};

}  // namespace warpgauge
