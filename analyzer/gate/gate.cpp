#include "gate/gate.hpp"

#include <fmt/core.h>

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "gate/pairing.hpp"
#include "gate/regressions.hpp"

namespace warpgauge {
namespace {

using State = GateItem::State;

std::string waiver_for(const std::string& rule, const std::string& kernel) {
  return fmt::format("- {{rule: {}, kernel: '{}', reason: Accepted for now.}}", rule, replace_all(kernel, "'", "''"));
}

std::string listed(const Strings& items, const char* noun) {
  constexpr std::size_t most_named = 3;
  return items.size() <= most_named ? join(items, "; ") : counted(items.size(), noun);
}

bool any_item(const std::vector<GateItem>& items, State state) {
  return std::any_of(items.begin(), items.end(), [state](const GateItem& item) { return item.state == state; });
}

class Judge {
 public:
  Judge(MergeGate& gate, const GateConfig& config, const GateOptions& options)
      : gate_(gate),
        report_(gate.report),
        config_(config),
        options_(options),
        now_(Baseline::of(report_, Severity::warning)),
        is_filtered_(report_.capture.filtered) {
    if (options.baseline != nullptr) pairing_.emplace(*options.baseline, report_);
    for (const KernelGate& kernel : gate.kernels) {
      const Strings spellings = spellings_of(*kernel.launches.front());
      for (const auto& spelling : std::set(spellings.begin(), spellings.end())) ++uses_of_spelling_[spelling];
      spellings_[&kernel] = spellings;
    }
    gate.anchor = in_repository(std::filesystem::absolute(options.anchor.empty() ? "." : options.anchor));
  }

  void judge(KernelGate& kernel) {
    const LaunchReport& first = *kernel.launches.front();
    const std::optional<Baseline::Kernel> entry = entry_for(kernel);
    const Baseline::Kernel* before = entry ? &*entry : nullptr;
    std::uint64_t unjudged = 0;
    for (const LaunchReport* launch : kernel.launches) unjudged += launch->launch->unlike_repeats;
    if (unjudged > 0) unjudged_[first.name->brief] += unjudged;
    for (const LaunchReport* launch : kernel.launches) {
      if (launch->launch->status != Status::measured)
        add(kernel, *launch, {"unmeasured", State::unmeasured, Severity::error, launch->launch->problem()});
      add_findings(kernel, *launch, before);
    }
    for (const auto& budget : config_.budgets) {
      if (names(budget.kernel, kernel)) add_budget(kernel, budget);
    }
    if (before != nullptr && now_.kernels.contains(baseline_key(first))) {
      for (auto& [item, place] : regressions_of(report_, config_, first, *before, now_.kernels.at(baseline_key(first))))
        add(kernel, first, std::move(item), place);
    }
    std::stable_sort(kernel.items.begin(), kernel.items.end(),
                     [](const auto& a, const auto& b) { return a.state < b.state; });
    if (any_item(kernel.items, State::unmeasured)) kernel.status = GateStatus::unmeasured;
    if (any_item(kernel.items, State::fails)) kernel.status = GateStatus::fail;
  }

  void finish() {
    for (const auto& budget : config_.budgets) {
      if (matched_budgets_.contains(&budget)) continue;
      const Strings place = split(budget.where, ':');
      const std::string which =
          fmt::format("The budget on {} for '{}'", report_.catalog.metrics[budget.metric].name, budget.kernel.source());
      if (is_filtered_) {
        if (config_.programs.empty())
          gate_.unmatched_budgets.push_back(concat(budget.where, ": ", which, " matches no kernel."));
        gate_.notes.push_back(which + " is out of scope: it matches none of the chosen kernels.");
        continue;
      }
      gate_.general.push_back({"budget", State::fails, Severity::error, which + " matches no kernel.",
                               "Correct its 'kernel', or delete it.", "",
                               in_repository(std::filesystem::absolute(place[0])),
                               static_cast<std::uint32_t>(parse_number(place[1]).value_or(0))});
    }
    append(gate_.notes, report_.notes);
    for (const auto& problem : report_.problems)
      gate_.general.push_back({"unmeasured", State::unmeasured, Severity::error, problem.text()});
    for (const auto& waiver : config_.waivers) {
      const bool in_scope =
          !is_filtered_ || std::any_of(gate_.kernels.begin(), gate_.kernels.end(),
                                       [&](const KernelGate& kernel) { return names(waiver.kernel, kernel); });
      if (in_scope && !used_waivers_.contains(&waiver))
        gate_.unused_waivers.push_back(concat(waiver.where, ": the waiver of ", waiver.rule, " for '",
                                              waiver.kernel.source(), "' was not needed"));
    }
    for (const auto& [name, launches] : unjudged_) {
      gate_.warnings.push_back(fmt::format(
          "Not judged: {} of {} with other scalar arguments. An argument that takes more than {} values counts as a "
          "step counter or a seed, and at most {} sets of arguments are judged; --all-launches judges every launch.",
          counted(launches, "launch"), name, ArgumentSets::most_values, ArgumentSets::most_sets));
    }
    if (pairing_) {
      finish_baseline(*pairing_);
    } else if (config_.has_tolerances) {
      gate_.warnings.emplace_back("'tolerance' has no effect without a baseline.");
    }
  }

 private:
  [[nodiscard]] bool names(const KernelPattern& pattern, const KernelGate& kernel) const {
    const KernelName& name = *kernel.launches.front()->name;
    return pattern.matches({name.function, name.brief}, spellings_.at(&kernel));
  }

  // The shortest name for the kernel that matches no other kernel of the run.
  [[nodiscard]] std::string exact_name(const KernelGate& kernel) const {
    const Strings candidates = exact_spellings_of(*kernel.launches.front());
    const KernelName& name = *kernel.launches.front()->name;
    // The first candidate may be a regex, which would also match an overload or a template of the same name.
    const bool has_namesake = std::any_of(gate_.kernels.begin(), gate_.kernels.end(), [&](const KernelGate& other) {
      const KernelName& others = *other.launches.front()->name;
      return &other != &kernel && (others.function == name.brief || others.brief == name.brief);
    });
    return *std::find_if(candidates.begin() + (has_namesake ? 1 : 0), candidates.end() - 1,
                         [this](const std::string& candidate) { return uses_of_spelling_.at(candidate) == 1; });
  }

  // The kernel's baseline entry, without the time or counts if the pairing is too loose for them to be compared.
  std::optional<Baseline::Kernel> entry_for(KernelGate& kernel) {
    using Kind = Pairing::Kind;
    if (!pairing_) return std::nullopt;
    const LaunchReport& first = *kernel.launches.front();
    const auto found = pairing_->counterparts.find(baseline_key(first));
    kernel.added = found == pairing_->counterparts.end() || found->second.kind == Kind::sibling;
    if (found == pairing_->counterparts.end()) return std::nullopt;
    const auto& [key, kind] = found->second;
    Baseline::Kernel entry = options_.baseline->kernels.at(key);
    if (kind >= Kind::other_code) entry.timing.reset();
    if (kind == Kind::sibling) {
      new_argument_sets_.push_back(kernel.label());
      entry.counts.clear();
      return entry;
    }
    if (entry.counts.empty() && !first.launch->is_closed()) without_counts_.push_back(first.name->brief);
    if (kind == Kind::same) return entry;
    kernel.paired_with = key;
    const std::map<Kind, const char*> how{
        {Kind::other_shape, "has changed its shape, and was paired by name with"},
        {Kind::other_name, "has changed its name or its template arguments, and was paired with"},
        {Kind::other_test, "has no entry for its test, and was paired with"},
        {Kind::other_code, "has no entry for its code, so only its counts were compared with"}};
    gate_.notes.push_back(fmt::format("{} {} {}.", found->first, how.at(kind), key));
    return entry;
  }

  void finish_baseline(const Pairing& pairing) {
    if (!pairing.doubtful_kernels.empty()) {
      gate_.general.push_back(
          {"unmeasured", State::unmeasured, Severity::error,
           fmt::format("Kernels have left the baseline ({}) while others have appeared ({}), and they cannot be "
                       "paired, so a regression could hide among them.",
                       listed(pairing.doubtful_entries, "kernel"), listed(pairing.doubtful_kernels, "kernel")),
           "Compare them with 'warpgauge diff --pair', and run --update-baseline."});
    }
    if (!new_argument_sets_.empty()) {
      gate_.warnings.push_back(fmt::format(
          "The baseline lacks these arguments, so no regression was looked for until the next --update-baseline: {}.",
          listed(new_argument_sets_, "kernel")));
    }
    if (pairing.counterparts.empty() && !gate_.kernels.empty())
      gate_.warnings.emplace_back("None of this run's kernels is in the baseline, so no regression was looked for.");
    if (!later_rules_.empty()) {
      gate_.notes.push_back(
          concat("These rules are newer than the baseline, and fail the check only after the next "
                 "--update-baseline: ",
                 join({later_rules_.begin(), later_rules_.end()}, ", "), "."));
    }
    gate_.vanished = pairing.vanished;
    for (const auto& [what, before, after] : {std::tuple{"compiler", options_.baseline->compiler, now_.compiler},
                                              std::tuple{"driver", options_.baseline->driver, now_.driver}}) {
      if (before != after && !now_.kernels.empty())
        gate_.notes.push_back(concat("The ", what, " differs from the baseline's: ", after, " against ", before, "."));
    }
    if (without_counts_.empty()) return;
    gate_.notes.push_back(fmt::format(
        "The baseline holds no counts of {}: they vary from run to run.",
        without_counts_.size() <= 3 ? join(without_counts_, ", ") : counted(without_counts_.size(), "kernel")));
  }

  [[nodiscard]] std::string in_repository(const Path& file) const {
    for (const Path& root : {options_.repository, Path(report_.capture.folder)}) {
      const Path relative = file.lexically_normal().lexically_relative(root);
      if (!root.empty() && !relative.empty() && *relative.begin() != "..") return relative.string();
    }
    return file.string();
  }

  // Adds an item to the kernel and applies the waivers. An item without a location points to the kernel's first
  // instruction.
  void add(KernelGate& kernel, const LaunchReport& launch, GateItem item,
           std::optional<Location> place = std::nullopt) {
    const bool once_a_kernel = item.rule != "budget" && item.rule != "regression";
    const auto same = std::find_if(kernel.items.begin(), kernel.items.end(), [&](const GateItem& other) {
      return other.rule == item.rule && (other.state == State::unmeasured) == (item.state == State::unmeasured) &&
             once_a_kernel;
    });
    if (same != kernel.items.end() && same->severity >= item.severity) return;
    if (!place && launch.source && !launch.source->code->rows.empty()) place = launch.source->code->location_of(0);
    if (place && !place->file.empty()) {
      item.file = in_repository(place->file);
      item.line = place->line;
    }
    for (const auto& waiver : config_.waivers) {
      if (item.state == State::minor || waiver.rule != item.rule || !names(waiver.kernel, kernel)) continue;
      used_waivers_.insert(&waiver);
      item.state = State::waived;
      item.waiver_reason = waiver.reason;
    }
    if (item.state == State::fails) {
      const std::string name = exact_name(kernel);
      item.waiver = waiver_for(item.rule, name);
      if (item.rule != "budget" && options_.accept_command) item.accept = options_.accept_command(*launch.name, name);
    }
    if (same != kernel.items.end()) kernel.items.erase(same);
    kernel.items.push_back(std::move(item));
  }

  [[nodiscard]] bool is_enforced(const Rule& rule) const {
    return options_.baseline == nullptr || options_.baseline->knows(rule);
  }

  // A warning that was lowered to `info` as a symptom still counts as a warning if all of its causes are rules newer
  // than the baseline. Those rules do not fail the gate, so they must not hide a failure either.
  [[nodiscard]] Severity severity_of(const Finding& finding) const {
    const bool displaced = !finding.causes.empty() &&
                           std::none_of(finding.causes.begin(), finding.causes.end(), [this](const std::string& id) {
                             return is_enforced(*report_.catalog.find_rule(id));
                           });
    return displaced && is_enforced(*finding.rule) ? Severity::warning : finding.severity;
  }

  void add_findings(KernelGate& kernel, const LaunchReport& launch, const Baseline::Kernel* before) {
    for (const Finding& finding : launch.findings) {
      const Severity severity = severity_of(finding);
      State state = config_.fail_on && severity >= *config_.fail_on ? State::fails : State::minor;
      if (state == State::fails && before != nullptr && before->findings.contains(finding.rule->id)) {
        state = State::known;
      } else if (state == State::fails && !is_enforced(*finding.rule)) {
        state = State::minor;
        later_rules_.insert(finding.rule->id);
      }
      add(kernel, launch,
          {finding.rule->id, state, severity, finding.full_message(), finding.advice, "", "", 0,
           finding.estimated_speedup},
          finding.location);
    }
    for (const auto& [rule, reason, lacks] : launch.undecided) {
      if (launch.launch->status == Status::measured && is_enforced(*rule))
        add(kernel, launch,
            {rule->id, State::unmeasured, Severity::error, concat("The rule could not be evaluated: ", reason, ".")});
    }
  }

  void add_budget(KernelGate& kernel, const GateConfig::Budget& budget) {
    matched_budgets_.insert(&budget);
    const Metric& metric = report_.catalog.metrics[budget.metric];
    for (const LaunchReport* launch : kernel.launches) {
      const Value& value = launch->metrics->value(budget.metric);
      if (!value.present()) {
        return add(kernel, *launch,
                   {"budget", State::unmeasured, Severity::error,
                    concat("The budget on ", metric.name, " could not be evaluated: ", value.reason, ".")});
      }
      const bool over = budget.most && value.number > *budget.most;
      if (!over && !(budget.least && value.number < *budget.least)) continue;
      return add(kernel, *launch,
                 {"budget", State::fails, Severity::error,
                  concat(metric.name, " is ", launch->metrics->text(budget.metric),
                         over ? ", over its budget of " : ", under its minimum of ",
                         format_quantity(over ? *budget.most : *budget.least, metric.unit), ".")});
    }
  }

  MergeGate& gate_;
  const Report& report_;
  const GateConfig& config_;
  const GateOptions& options_;
  Baseline now_;
  bool is_filtered_;
  std::optional<Pairing> pairing_;
  std::set<const GateConfig::Budget*> matched_budgets_;
  std::set<const GateConfig::Waiver*> used_waivers_;
  std::map<const KernelGate*, Strings> spellings_;
  std::map<std::string, std::size_t> uses_of_spelling_;
  std::map<std::string, std::uint64_t> unjudged_;  // the number of launches not judged, by the kernel's short name
  Strings without_counts_, new_argument_sets_;
  std::set<std::string> later_rules_;
};

}  // namespace

std::string KernelGate::label() const { return launches.front()->name->brief + variant_label(*launches.front()); }

MergeGate::MergeGate(const Report& judged, const GateConfig& config, const GateOptions& options) : report(judged) {
  for (const KernelSummary& summary : report.gated_kernels())
    kernels.push_back({gate_identity(*summary.launches.front()), summary.launches});
  Judge judge(*this, config, options);
  bool unmeasured = false;
  for (KernelGate& kernel : kernels) {
    judge.judge(kernel);
    unmeasured = unmeasured || any_item(kernel.items, State::unmeasured);
  }
  judge.finish();
  if (count(GateStatus::fail) > 0 || any_item(general, State::fails)) exit_code = ExitCode::violation;
  // A run that judged nothing is never a pass.
  judged_any = std::any_of(report.capture.launches.begin(), report.capture.launches.end(),
                           [](const Launch& launch) { return launch.status != Status::skipped; });
  if (!judged_any || ((unmeasured || any_item(general, State::unmeasured)) && !options.allow_unmeasured))
    exit_code = ExitCode::unmeasured;
  if (!report.capture.program_failure.empty()) {
    general.push_back({"unmeasured", State::unmeasured, Severity::error,
                       concat("The program ", report.capture.program_failure, ".")});
    exit_code = ExitCode::program_failed;
  }
}

std::size_t MergeGate::count(GateStatus status) const {
  return static_cast<std::size_t>(std::count_if(
      kernels.begin(), kernels.end(), [status](const KernelGate& kernel) { return kernel.status == status; }));
}

std::string MergeGate::outcome() const {
  if (exit_code == ExitCode::done) return "passed";
  return count(GateStatus::fail) > 0 || any_item(general, State::fails) ? "failed" : "incomplete";
}

std::string MergeGate::summary() const {
  Strings parts{concat(count(GateStatus::pass), " passed"), concat(count(GateStatus::fail), " failed")};
  if (count(GateStatus::unmeasured) > 0)
    parts.push_back(concat(count(GateStatus::unmeasured), " not measured in full"));
  Strings accepted;
  for (const State state : {State::known, State::waived}) {
    std::size_t total = 0;
    for (const KernelGate& kernel : kernels) {
      total += static_cast<std::size_t>(std::count_if(kernel.items.begin(), kernel.items.end(),
                                                      [state](const GateItem& item) { return item.state == state; }));
    }
    if (total > 0) accepted.push_back(counted(total, gate_state_names[static_cast<std::size_t>(state)] + " finding"));
  }
  return concat(counted(kernels.size(), "kernel"), ": ", join(parts, ", "), accepted.empty() ? "" : "; ",
                join(accepted, ", "), ".");
}

MetricIds gate_needs(const Catalog& catalog, const GateConfig& config) {
  MetricIds ids{catalog.roles.at("repeatable"), catalog.roles.at("steady_duration"), catalog.roles.at("steady_spread")};
  for (const Count& count : catalog.gated_counts) ids.push_back(count.metric);
  for (const auto& budget : config.budgets) ids.push_back(budget.metric);
  return ids;
}

}  // namespace warpgauge
