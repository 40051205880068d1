#include "analysis/kernel/findings.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "analysis/kernel/support.hpp"
#include "analysis/kernel/time_account.hpp"
#include "analysis/metrics/outlook.hpp"
#include "analysis/metrics/units.hpp"
#include "analysis/source/access_text.hpp"

namespace warpgauge {
namespace {

// The `last_resort` rules run if the other rules explain less than this fraction of the time above the floor.
constexpr double explained_enough = 0.5;

void demote(Finding& finding, std::string reason) {
  finding.severity = Severity::info;
  finding.info_reason = std::move(reason);
  finding.estimated_speedup.reset();
}

// Leaves out the later sentences of a message that quote a value which is missing.
std::string without_gaps(std::string message) {
  for (std::size_t start = message.find(". "); start < message.size();) {
    const std::size_t end = std::min(message.find(". ", start + 1), message.size() - 1);
    if (has_text(std::string_view(message).substr(start, end - start), "n/a")) {
      message.erase(start, end - start);
    } else {
      start = std::max(end, start + 1);
    }
  }
  return message;
}

class Findings {
 public:
  Findings(const Report& whole, const LaunchValues& values, LaunchReport& report)
      : whole_(whole),
        values_(values),
        report_(report),
        metrics_(report.for_rules()),
        outlook_(whole.catalog, metrics_) {}

  void add(bool last_resort) {
    for (const Rule& rule : whole_.catalog.rules) {
      if (!rule.enabled || rule.is_about_the_program() || rule.reports_experiments || rule.last_resort != last_resort)
        continue;
      const Judgement judgement = judge(rule, metrics_);
      if (judgement.outcome == Outcome::clear || judgement.outcome == Outcome::not_applicable) continue;
      if (whole_.contents.in_rounds && awaits_counters(rule)) continue;
      const bool wanted = whole_.contents.wants(rule);
      if (judgement.outcome == Outcome::fires && (wanted || rule.sections.empty()))
        report_.findings.push_back(make(rule, judgement));
      if (judgement.outcome == Outcome::unknown && wanted)
        report_.undecided.push_back({&rule, judgement.reason, outlook_.lacking(rule.inputs(), Absence::not_collected)});
    }
  }

  // A measured cause accounts for a symptom only if it gains at least half as much, or if its fix may gain more
  // than its experiment.
  void demote_symptoms() {
    std::map<std::string, std::optional<double>> warned;  // with the measured saving
    for (const Finding& finding : report_.findings) {
      if (finding.severity == Severity::info) continue;
      const bool is_bounded = finding.experiment != nullptr &&
                              finding.experiment->definition->fix != ExperimentDefinition::Fix::may_gain_more;
      warned[finding.rule->id] = is_bounded ? std::optional(saving(finding)) : std::nullopt;
    }
    for (Finding& finding : report_.findings) {
      if (finding.severity != Severity::warning) continue;
      const auto explains_it = [&](const std::string& id) {
        return warned.contains(id) && 2 * warned[id].value_or(HUGE_VAL) >= saving(finding);
      };
      std::copy_if(finding.rule->symptom_of.begin(), finding.rule->symptom_of.end(), std::back_inserter(finding.causes),
                   explains_it);
      if (finding.causes.empty()) continue;
      demote(finding, concat("Most likely a symptom of ", finding.causes.front(), "."));
      finding.claim = 0;
      finding.support.clear();
    }
  }

  void open_time_account() {
    if (omitted_info_finding_ || !whole_.contents.wants_verdict() || !value("floor").present() ||
        !value("duration").present())
      return;
    account_.emplace(value("duration").number, std::min(value("floor").number, value("duration").number));
    // A rule that never warns only describes, so it gets what the others and the experiments leave.
    give_parts([](const Finding& finding) { return finding.rule->severity > Severity::info; });
    for (const Rule& rule : whole_.catalog.rules) {
      if (rule.enabled && rule.reports_experiments && judge(rule, metrics_).outcome == Outcome::fires)
        add_experiments(rule);
    }
    give_parts([](const Finding& f) { return f.rule->severity == Severity::info && !f.rule->reports_experiments; });
  }

  [[nodiscard]] bool is_explained() const {
    return !account_ || account_->left() <= (1 - explained_enough) * account_->gap();
  }

  void close_time_account() {
    if (account_) report_.time_account = account_->parts(report_.findings);
  }

 private:
  [[nodiscard]] const Value& value(const char* role) const { return metrics_.value(whole_.role(role)); }

  [[nodiscard]] double saving(const Finding& finding) const {
    return value("duration").number * (1 - 1 / finding.estimated_speedup.value_or(1));
  }

  void give_parts(bool (*is_next)(const Finding&)) {
    std::vector<Finding*> next;
    for (Finding& finding : report_.findings) {
      if (is_next(finding)) next.push_back(&finding);
    }
    account_->give_to(std::move(next));
  }

  // A real fix that gains much is always worth knowing. Other experiments only as far as time is left to explain. One
  // that goes below the floor has taken out needed work too, and so comes after the others.
  void add_experiments(const Rule& rule) {
    constexpr double least_share = 0.05;
    std::multimap<std::pair<bool, double>, const ExperimentResult*, std::greater<>> by_gain;
    for (const ExperimentResult& result : report_.experiments) {
      if (result.definition != nullptr && !result.definition->cause.empty() && !result.raw->is_one_line &&
          result.speedup() >= value("least_measured_speedup").number)
        by_gain.emplace(std::pair(result.gain() <= account_->gap(), result.gain()), &result);
    }
    for (const auto& [rank, result] : by_gain) {
      const bool is_a_fix = result->definition->is_a_real_fix();
      if (!is_a_fix && std::min(account_->own_part(result->gain(), *result), account_->left()) <
                           least_share * value("duration").number)
        continue;
      Finding& finding = report_.findings.emplace_back(describe(rule, {Outcome::fires, rule.severity}));
      take_result(finding, *result);
      finding.cause = result->definition->cause;
      if (!finding.location) finding.location = result->location;
      if (!is_a_fix) finding.estimated_speedup.reset();
      if (!result->definition->advice.source.empty() && !finding.in_library)
        finding.advice = metrics_.fill(result->definition->advice);
      account_->give_to({&finding});
    }
  }

  // Whether the rule needs counters that a later round of measurement could still collect. Such a rule is recorded as
  // undecided, unless it cannot give a warning whatever the values of those counters.
  bool awaits_counters(const Rule& rule) {
    Strings lacks = outlook_.lacking(deciding_metrics(whole_.catalog, rule), Absence::pending);
    if (lacks.empty()) {
      // The rule itself is decided. But if one of its `harmless` conditions holds, the text for that condition may
      // quote values that are still pending, and then the finding has to be left out.
      const bool text_is_pending =
          std::any_of(rule.harmless.begin(), rule.harmless.end(), [this](const Remark& remark) {
            return metrics_.evaluate(remark.when).is_true() &&
                   !outlook_.lacking(remark.text.inputs(), Absence::pending).empty();
          });
      omitted_info_finding_ = omitted_info_finding_ || text_is_pending;
      return text_is_pending;
    }
    const Bounds applies = rule.applies.empty() ? Bounds{1, 1} : outlook_.of(rule.applies);
    const Bounds fires = outlook_.of(rule.when);
    const auto rules_it_out = [](const Bounds& condition) {
      return !condition.may_be_true() && !condition.may_be_unknown();
    };
    if (rules_it_out(applies) || rules_it_out(fires)) return true;
    if (applies.may_be_unknown() || fires.may_be_unknown() || may_warn(rule)) {
      report_.undecided.push_back({&rule, lacks.front() + " was not collected", std::move(lacks)});
    } else {
      omitted_info_finding_ = true;
    }
    return true;
  }

  // Any experiment can show that a finding is harmless. One that is like the fix also overrules the guess that it is.
  [[nodiscard]] bool has_experiment_like_the_fix(const Rule& rule) const {
    return !rule.experiments.empty() &&
           whole_.catalog.find_experiment(rule.experiments.front())->fix == ExperimentDefinition::Fix::gains_the_same;
  }

  bool may_warn(const Rule& rule) {
    if (rule.severity > Severity::info && has_experiment_like_the_fix(rule) && !only_the_library_can_fix(rule))
      return why_gain_is_too_small(rule, outlook_.of(whole_.role("headroom")).high).empty();
    const auto surely_holds = [this](const Remark& remark) {
      const MetricIds quoted = remark.text.inputs();
      return outlook_.of(remark.when).is_true() &&
             std::all_of(quoted.begin(), quoted.end(), [this](MetricId id) { return outlook_.of(id).absences == 0; });
    };
    if (rule.severity == Severity::info || std::any_of(rule.harmless.begin(), rule.harmless.end(), surely_holds))
      return false;
    if (std::any_of(rule.harmless.begin(), rule.harmless.end(),
                    [this](const Remark& remark) { return outlook_.of(remark.when).may_be_unknown(); }))
      return true;
    if (only_the_library_can_fix(rule)) return false;
    const Bounds headroom = outlook_.of(whole_.role("headroom"));
    if (rule.basis == Basis::counted) return why_gain_is_too_small(rule, headroom.high).empty();
    const Bounds estimate = rule.estimate.empty() ? Bounds{0, 0} : outlook_.of(rule.estimate);
    if (estimate.low < 1 || headroom.absences != 0) return true;
    return why_gain_is_too_small(rule, estimate.absences == 0 ? std::min(estimate.high, headroom.high) : headroom.high)
        .empty();
  }

  [[nodiscard]] bool only_the_library_can_fix(const Rule& rule) const {
    return rule.built_in && values_.author == Author::library && !rule.advice_for.contains(Author::library);
  }

  Finding describe(const Rule& rule, const Judgement& judgement) {
    const bool own_advice = rule.advice_for.contains(values_.author);
    constexpr const char* for_xla =
        "XLA generated this kernel, so change the JAX code: its shapes, its dtypes, the order of its axes, or how much "
        "of it one jax.jit covers.";
    const std::string advice = rule.built_in && !own_advice && values_.author == Author::xla
                                   ? for_xla
                                   : metrics_.advice(own_advice ? rule.advice_for.at(values_.author) : rule.advice);
    Finding finding{
        &rule, judgement.severity,
        without_gaps(metrics_.fill(metrics_.substitutes(rule) ? rule.message_without_counters : rule.message)), advice,
        judgement.reason};
    finding.location = locate(rule.location);
    finding.in_library = values_.author == Author::library;
    finding.cause = rule.cause;
    finding.basis = rule.basis;
    name_the_access(finding);
    return finding;
  }

  // For a rule about excess sectors or wavefronts: the array, the pattern, and a layout that was checked on the
  // addresses.
  void name_the_access(Finding& finding) const {
    const std::string& excess = finding.rule->location.excess;
    if (excess.empty() || !finding.location || !report_.source->accesses) return;
    const AccessProfile& profile = *report_.source->accesses;
    const Space space = excess == "global_sectors" ? Space::global : Space::shared;
    const AccessProfile::Access* access = profile.worst(space, finding.location->offset);
    if (access == nullptr) return;
    finding.message += ' ' + access_sentence(profile, *access);
    if (space != Space::shared || values_.author != Author::cuda) return;
    if (std::string layouts = layout_sentences(profile, *access); !layouts.empty()) finding.advice = std::move(layouts);
  }

  Finding make(const Rule& rule, const Judgement& judgement) {
    Finding finding = describe(rule, judgement);
    const ExperimentResult* result = nullptr;
    for (const auto& id : rule.experiments) result = result != nullptr ? result : result_of(report_.experiments, id);
    if (finding.info_reason.empty()) estimate(finding);
    const bool seems_harmless =
        !finding.info_reason.empty() || (rule.basis != Basis::counted && finding.estimated_speedup &&
                                         !why_gain_is_too_small(rule, *finding.estimated_speedup).empty());
    const bool is_testable = !seems_harmless || has_experiment_like_the_fix(rule);
    finding.is_open_to_experiments = rule.severity > Severity::info &&
                                     (!rule.experiments.empty() || rule.basis == Basis::counted) && is_testable &&
                                     !only_the_library_can_fix(rule) &&
                                     (!rule.built_in || !value("headroom").present() ||
                                      why_gain_is_too_small(rule, value("headroom").number).empty());
    if (result != nullptr && (is_testable || is_small(*result))) {
      finding.severity = rule.severity;
      finding.info_reason.clear();
      judge_by_experiment(finding, *result);
    }
    if (finding.info_reason.empty() && metrics_.substitutes(rule) && !rule.experiments.empty() &&
        finding.experiment == nullptr) {
      demote(finding, "Without counters, only an experiment could show what this costs.");
      finding.claim = 0;
    }
    if (!finding.info_reason.empty()) return finding;
    if (only_the_library_can_fix(rule)) {
      demote(finding, "The kernel belongs to a library, and the caller cannot change this.");
      finding.claim = finding.basis == Basis::estimated ? 0 : finding.claim;
      if (finding.claim > 0) finding.advice.clear();
    } else if (finding.severity > Severity::info) {
      demote_if_gain_is_small(finding);
    }
    return finding;
  }

  [[nodiscard]] bool is_small(const ExperimentResult& result) const {
    return result.speedup() < value("least_measured_speedup").number;
  }

  void take_result(Finding& finding, const ExperimentResult& result) const {
    finding.basis = Basis::measured;
    finding.experiment = &result;
    finding.claim = std::max(0.0, result.gain());
    finding.estimated_speedup =
        value("headroom").present() ? std::min(result.speedup(), value("headroom").number) : result.speedup();
    finding.support = measured_gain_text(result);
    if (auto line = costliest_line(report_.experiments, result)) finding.location = std::move(line);
  }

  void judge_by_experiment(Finding& finding, const ExperimentResult& result) {
    take_result(finding, result);
    if (!finding.location) finding.location = result.location;
    if (!is_small(result)) return;
    finding.support.clear();
    demote(finding, small_gain_text(result));
  }

  [[nodiscard]] std::optional<Location> locate(const Locator& locator) const {
    if (!report_.source) return std::nullopt;
    const Metric* metric = locator.metric ? &whole_.catalog.metrics[*locator.metric] : nullptr;
    if (metric != nullptr && metric->kind == Metric::Kind::over_lines && metrics_.value(*locator.metric).present())
      return report_.source->locate_line(values_.largest(*metric).line);
    return report_.source->locate(locator);
  }

  void estimate(Finding& finding) {
    const Rule& rule = *finding.rule;
    const double duration = value("duration").number;
    if (const Value speedup = rule.estimate.empty() ? Value() : metrics_.evaluate(rule.estimate); speedup.number >= 1) {
      const Value& headroom = value("headroom");
      finding.estimated_speedup = headroom.present() ? std::min(speedup.number, headroom.number) : speedup.number;
      finding.claim = duration * (1 - 1 / *finding.estimated_speedup);
    }
    if (!rule.takes.empty()) finding.claim = duration * std::clamp(metrics_.evaluate(rule.takes).number, 0.0, 1.0);
    const Metric* sum = rule.location.metric ? &whole_.catalog.metrics[*rule.location.metric] : nullptr;
    if (rule.basis == Basis::counted && sum != nullptr && sum->kind == Metric::Kind::over_instructions &&
        metrics_.value(*rule.location.metric).present() && value("instruction_time").present())
      finding.support = counted_lines_text(*report_.source, *sum, duration * value("instruction_time").number);
  }

  [[nodiscard]] double least_speedup(const Rule& rule) const {
    const bool has_measured_price = rule.basis == Basis::counted && value("arithmetic_alone").present();
    const double usual = value(values_.author == Author::library ? "least_library_speedup"
                               : has_measured_price              ? "least_measured_speedup"
                                                                 : "least_speedup")
                             .number;
    return std::max(rule.least_speedup.value_or(0), rule.built_in ? usual : 0);
  }

  // The reason why this speedup is too small for a warning, or "" if it is large enough. The default minimums apply
  // only to built-in rules; a user's rule keeps its severity unless it sets `least_speedup`.
  [[nodiscard]] std::string why_gain_is_too_small(const Rule& rule, double speedup) const {
    const double gain = value("duration").number * (1 - 1 / speedup);
    if (rule.built_in && value("duration").present() && gain < value("least_gain").number)
      return gain < 1 ? "The kernel would take as long without this."
                      : concat("Only ", format_quantity(gain, "ns"), " are at stake.");
    return speedup < least_speedup(rule)
               ? fmt::format("The gain, about {:.2f}x, is within the error of its model.", speedup)
               : "";
  }

  // Lowers a finding to `info` if its gain is small. The finding keeps its claim, since a small cost still belongs in
  // the time account. The headroom bounds a gain that has no estimate. A measured gain has no model's error, so then
  // only the floor can be in doubt.
  void demote_if_gain_is_small(Finding& finding) {
    const Rule& rule = *finding.rule;
    const Value& headroom = value("headroom");
    const bool is_measured = finding.basis == Basis::measured;
    if (is_measured && finding.experiment->speedup() < rule.least_speedup.value_or(0)) {
      finding.claim = 0;
      demote(finding, "A fix would keep most of that work.");
    } else if (finding.estimated_speedup && !is_measured) {
      if (std::string reason = why_gain_is_too_small(rule, *finding.estimated_speedup); !reason.empty())
        demote(finding, std::move(reason));
    } else if (headroom.present() && (rule.built_in || (!rule.estimate.empty() && !is_measured)) &&
               !why_gain_is_too_small(rule, headroom.number).empty()) {
      demote(finding, "The kernel is too near its floor for this to save much.");
    }
  }

  const Report& whole_;
  const LaunchValues& values_;
  LaunchReport& report_;
  Evaluator& metrics_;
  Outlook outlook_;
  std::optional<TimeAccount> account_;
  bool omitted_info_finding_ = false;  // an `info` finding was omitted, so a time account would be incomplete
};

}  // namespace

void add_findings(const Report& whole, const LaunchValues& values, LaunchReport& report) {
  Findings findings(whole, values, report);
  findings.add(false);
  findings.demote_symptoms();
  findings.open_time_account();
  if (!findings.is_explained()) findings.add(true);
  const auto weight = [](const Finding& f) {
    return std::tuple(f.severity, f.part, f.estimated_speedup.value_or(0), f.claim);
  };
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  findings.close_time_account();
}

}  // namespace warpgauge
