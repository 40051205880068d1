#pragma once

#include "gate/gate.hpp"
#include "service/measurement.hpp"

namespace warpgauge {

struct CheckRequest {
  Strings captures, capsules, program;  // with none of these, the configuration's programs run
  std::string config_file;              // by default, the nearest warpgauge.yaml from the working folder up
  Strings rule_folders;
  std::optional<std::optional<Severity>> fail_on;  // if set, `fail_on` and `baseline` override the configuration
  Path baseline;
  bool updates_baseline = false;
  std::string only_kernel;  // if set, only this kernel's baseline entry is updated
  bool allow_unmeasured = false;
};

// The baseline as it is on disk. Other runs may be updating it too.
struct BaselineFile {
  BaselineFile(const Path& path, const Catalog& catalog, bool may_be_missing);

  std::optional<Baseline> content;
  std::filesystem::file_time_type written{};
};

// The merge gate (`warpgauge check`), split into steps so that a caller can validate its own outputs before the slow
// ones. Call the steps in the order in which they are declared.
class Check {
 public:
  // Reads the configuration and the definitions.
  explicit Check(CheckRequest request);
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  // Throws InputError if the request and the configuration do not go together.
  void validate() const;
  void read_baseline();
  // Runs the programs or loads the captures. Unless `collects_all` is set, a launch gets only the counters that decide
  // whether it passes. The programs' stdout goes to the descriptor `program_output`, or to our own stdout if that is
  // -1.
  const Capture& collect(Settings settings, bool collects_all, int program_output);
  // Updates the baseline first, if that was asked for.
  const MergeGate& judge(GateOptions::AcceptCommand accept_command, const Listener& listener);

  // Returns the catalog and contents with which a Block must measure, so that this check can judge the capture later.
  // The Check is unusable afterwards.
  Measurement into_measurement() &&;

  [[nodiscard]] const CheckRequest& request() const { return request_; }  // includes the configuration's rule folders
  [[nodiscard]] const Catalog& catalog() const { return measured_.catalog; }
  [[nodiscard]] const Path& config_file() const { return config_file_; }
  [[nodiscard]] const Path& baseline_file() const { return config_.baseline; }

 private:
  void update_baseline(const GateOptions& options, const Listener& listener);

  CheckRequest request_;
  Path config_file_;
  Measurement measured_{Catalog()};
  GateConfig config_;
  std::optional<BaselineFile> baseline_;
  std::optional<Report> report_;
  std::optional<MergeGate> gate_;
};

}  // namespace warpgauge
