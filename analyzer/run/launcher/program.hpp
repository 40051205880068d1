#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "base/process.hpp"
#include "run/launcher/group_signal.hpp"

namespace warpgauge {

// The user's program while it runs. The first Ctrl-C, SIGTERM or SIGHUP reaches it exactly once and does not end us, so
// that what was measured is still reported; a second one kills it. Only one Program may exist at a time.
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
  // The program outlives this object. Returns its process ID.
  pid_t leave_running();

  [[nodiscard]] bool ended() const { return status_.has_value(); }
  [[nodiscard]] bool interrupted() const { return interruptions_ > 0; }
  [[nodiscard]] int interruptions() const { return interruptions_; }
  // Completes "the program ..."; empty after a success.
  [[nodiscard]] std::string failure() const;

 private:
  void pass_on(int signal);

  Descriptor wake_, wake_writer_;
  pid_t pid_ = 0;
  std::optional<GroupSignalDetector> detector_;
  std::optional<int> status_;
  int interruptions_ = 0;
  std::chrono::steady_clock::time_point interrupted_at_;
};

}  // namespace warpgauge
