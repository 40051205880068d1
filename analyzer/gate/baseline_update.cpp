#include "gate/baseline_update.hpp"

#include "analysis/kernel/identity.hpp"
#include "gate/pairing.hpp"

namespace warpgauge {
namespace {

void keep_only(const KernelPattern& only, const Report& report, Baseline& fresh) {
  for (const KernelSummary& kernel : report.gated_kernels()) {
    const LaunchReport& launch = *kernel.launches.front();
    if (!only.matches({launch.name->function, launch.name->brief}, spellings_of(launch)))
      fresh.kernels.erase(baseline_key(launch));
  }
  if (fresh.kernels.empty()) throw InputError(concat("--only '", only.source(), "' names no kernel that was measured"));
}

}  // namespace

Baseline updated(const Baseline* earlier, const Report& report, const GateConfig& config,
                 const BaselineUpdate& update) {
  using Kind = Pairing::Kind;
  Baseline fresh = Baseline::of(report, config.fail_on.value_or(Severity::warning));
  if (update.only != nullptr) keep_only(*update.only, report, fresh);
  if (earlier == nullptr) return fresh;

  const Pairing pairing(*earlier, report);
  auto kept = earlier->kernels;
  std::map<std::string, Baseline::Kernel> renumbered;
  const bool drops = update.drops_vanished && update.only == nullptr && !update.is_concurrent;
  // If the run was filtered, keep entries that name no test: they may belong to another program that shares the file.
  const auto may_drop = [&](const std::string& key) {
    return drops && (report.capture.has_every_kernel || !KeyParts(key).test.empty());
  };
  for (const auto& [key, before] : pairing.counterparts) {
    const Baseline::Kernel& entry = earlier->kernels.at(before.key);
    const auto written = fresh.kernels.find(key);
    const bool is_written = written != fresh.kernels.end();
    if (is_written && before.kind == Kind::same)
      written->second.keep_steady(entry, config.count_tolerance, config.time_tolerance);
    // Move an entry that is not being rewritten to its new key, since its old key may now denote another argument set.
    if (!is_written && before.kind == Kind::same) renumbered[key] = entry;
    const bool is_replaced = (before.kind == Kind::other_shape && !update.is_concurrent) ||
                             (may_drop(key) && (before.kind == Kind::other_name || before.kind == Kind::other_code));
    if (before.kind == Kind::same || (is_written && is_replaced)) kept.erase(before.key);
  }
  for (const auto& key : pairing.vanished) {
    if (may_drop(key)) kept.erase(key);
  }
  const std::size_t judged = fresh.kernels.size();
  fresh.kernels.merge(renumbered);
  fresh.kernels.merge(kept);
  // Entries that are carried over were never checked against newer rules, so keep the earlier list of rules.
  if (fresh.kernels.size() > judged) fresh.rules = earlier->rules;
  return fresh;
}

}  // namespace warpgauge
