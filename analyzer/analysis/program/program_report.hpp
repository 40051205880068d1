#pragma once

#include "analysis/metrics/evaluator.hpp"
#include "analysis/program/time_use.hpp"

namespace warpgauge {

struct ProgramFinding {
  const Rule* rule = nullptr;
  Severity severity = Severity::info;
  std::string message, advice;
  double at_stake = 0;
  std::vector<const TimeUse*> about;  // the uses of time that the rule's `at_stake` formula names

  [[nodiscard]] double time() const;
};

// The analysis of a capture's traces. The catalog and the capture must outlive this object.
struct ProgramReport {
  ProgramReport(const Catalog& definitions, const Capture& measurements);
  ProgramReport(const ProgramReport&) = delete;
  ProgramReport& operator=(const ProgramReport&) = delete;

  // The value of the metric that has this role, in nanoseconds. Returns nullopt if the traces do not determine it.
  [[nodiscard]] std::optional<double> time(const char* role) const;
  // The command that measures this launch alone.
  [[nodiscard]] std::string dive_command(const Work& work) const;

  const Catalog& catalog;
  const Capture& capture;
  std::vector<DeviceWork> devices;
  std::vector<Job> jobs;
  std::vector<SampledSeries> series;
  TimeUses uses;
  std::vector<ProgramFinding> findings;  // the most at stake first

 private:
  [[nodiscard]] const TimeUse* use_of(const std::string& metric, std::string_view suffix) const;
  void judge_rules();

  std::unique_ptr<Evaluator> metrics_;
};

// The command-line options that reproduce the selection's ranges and devices.
Strings place_options(const Selection& traced);
// `warpgauge timeline OPTIONS -- PROGRAM`, for the ranges that the capture was traced in.
std::string timeline_command(const Strings& options, const Capture& capture);
// `warpgauge -k NAME OPTIONS -- PROGRAM`
std::string command_for_kernel(const std::string& mangled, const Strings& options, const Capture& capture);

}  // namespace warpgauge
