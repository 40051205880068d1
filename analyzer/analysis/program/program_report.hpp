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
  std::string code{};                 // of a remedy, in the program's framework

  [[nodiscard]] double time() const;
  [[nodiscard]] bool is_remedy() const { return !rule->remedy.empty() && severity > Severity::info; }
};

// The analysis of a capture's traces. The catalog and the capture must outlive this object.
struct ProgramReport {
  ProgramReport(const Catalog& definitions, const Capture& measurements);
  ProgramReport(const ProgramReport&) = delete;
  ProgramReport& operator=(const ProgramReport&) = delete;

  // The value of the metric that has this role, in nanoseconds. Returns nullopt if the traces do not determine it.
  [[nodiscard]] std::optional<double> time(const char* role) const;

  const Catalog& catalog;
  const Capture& capture;
  std::vector<DeviceWork> devices;
  std::vector<Job> jobs;
  Framework framework;
  std::vector<SampledSeries> series;
  TimeUses uses;
  std::vector<ProgramFinding> findings;  // the most at stake first

 private:
  [[nodiscard]] const TimeUse* use_of(const std::string& metric, std::string_view suffix) const;
  void judge_rules();

  std::unique_ptr<Evaluator> metrics_;
};

}  // namespace warpgauge
