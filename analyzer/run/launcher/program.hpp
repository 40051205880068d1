#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "base/process.hpp"

namespace warpgauge {

// The user's program while it runs. Ctrl-C and SIGTERM reach it and not us, so that what was measured is still
// reported; a second one kills it. One at a time.
class Program {
 public:
  Program(const Strings& command, const SpawnOptions& options);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Readable when something may have happened; then call `update`.
  [[nodiscard]] int descriptor() const { return wake_.get(); }
  void update();
  void kill();

  [[nodiscard]] bool ended() const { return status_.has_value(); }
  [[nodiscard]] bool interrupted() const { return interruptions_ > 0; }
  [[nodiscard]] int interruptions() const { return interruptions_; }
  // Completes "the program ..."; empty after a success.
  [[nodiscard]] std::string failure() const;

 private:
  Descriptor wake_, wake_writer_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  int interruptions_ = 0;
  std::chrono::steady_clock::time_point interrupted_at_;
};

}  // namespace warpgauge
