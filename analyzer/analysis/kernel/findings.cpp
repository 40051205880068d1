#include "analysis/kernel/findings.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/metrics/outlook.hpp"
#include "analysis/metrics/units.hpp"

namespace warpgauge {
namespace {

// The `last_resort` rules run if the other rules explain less than this fraction of the time above the floor.
constexpr double explained_enough = 0.5;

void demote(Finding& finding, std::string reason) {
  finding.severity = Severity::info;
  finding.info_reason = std::move(reason);
  finding.estimated_speedup.reset();
}

class Findings {
 public:
  Findings(const Report& whole, const LaunchValues& values, LaunchReport& report)
      : whole_(whole), values_(values), report_(report), metrics_(*report.metrics), outlook_(whole.catalog, metrics_) {}

  void add(bool last_resort) {
    for (const Rule& rule : whole_.catalog.rules) {
      if (!rule.enabled || rule.is_about_the_program() || rule.last_resort != last_resort) continue;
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

  void demote_symptoms() {
    std::set<std::string> warned;
    for (const Finding& finding : report_.findings) {
      if (finding.severity > Severity::info) warned.insert(finding.rule->id);
    }
    for (Finding& finding : report_.findings) {
      if (finding.severity != Severity::warning) continue;
      std::copy_if(finding.rule->symptom_of.begin(), finding.rule->symptom_of.end(), std::back_inserter(finding.causes),
                   [&warned](const std::string& id) { return warned.contains(id); });
      if (finding.causes.empty()) continue;
      demote(finding, concat("Most likely a symptom of ", finding.causes.front(), "."));
      finding.claim = 0;
    }
  }

  // Splits the duration among the findings. Their fixes overlap, so their claims can add up to more than the time above
  // the floor. In that case all claims are scaled down in proportion.
  void build_time_account() {
    if (omitted_info_finding_ || !whole_.contents.wants_verdict() || !value("floor").present() ||
        !value("duration").present())
      return;
    const double floor = std::min(value("floor").number, value("duration").number);
    const double gap = value("duration").number - floor;
    double claimed = 0;
    Finding* best = nullptr;
    for (Finding& finding : report_.findings) {
      claimed += finding.claim;
      if (finding.estimated_speedup > (best != nullptr ? best->estimated_speedup : std::nullopt)) best = &finding;
    }
    // The time that the best fix is estimated to save must not appear as unexplained. If the claims add up to less,
    // give the difference to that fix's finding.
    if (best != nullptr && saving(*best) > claimed) {
      best->claim += saving(*best) - claimed;
      claimed = saving(*best);
    }
    auto& account = report_.time_account;
    account.push_back({"floor", floor});
    for (const Finding& finding : report_.findings) {
      if (finding.claim <= 0) continue;
      account.push_back(
          {finding.rule->cause, finding.claim * std::min(1.0, gap / claimed), finding.rule, finding.location});
    }
    std::stable_sort(account.begin() + 1, account.end(), [](const auto& a, const auto& b) { return a.ns > b.ns; });
    account.push_back({"unexplained", std::max(0.0, gap - claimed)});
  }

  [[nodiscard]] bool is_explained() const {
    const auto& account = report_.time_account;
    return account.empty() ||
           account.back().ns <= (1 - explained_enough) * (value("duration").number - account.front().ns);
  }

 private:
  [[nodiscard]] const Value& value(const char* role) const { return metrics_.value(whole_.role(role)); }

  [[nodiscard]] double saving(const Finding& finding) const {
    return value("duration").number * (1 - 1 / finding.estimated_speedup.value_or(1));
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

  bool may_warn(const Rule& rule) {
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
    const Bounds estimate = rule.estimate.empty() ? Bounds{0, 0} : outlook_.of(rule.estimate);
    if (estimate.low < 1 || headroom.absences != 0) return true;
    return why_gain_is_too_small(rule, estimate.absences == 0 ? std::min(estimate.high, headroom.high) : headroom.high)
        .empty();
  }

  [[nodiscard]] bool only_the_library_can_fix(const Rule& rule) const {
    return rule.built_in && values_.author == Author::library && !rule.advice_for.contains(Author::library);
  }

  Finding make(const Rule& rule, const Judgement& judgement) {
    const bool own_advice = rule.advice_for.contains(values_.author);
    const Advice& advice = own_advice ? rule.advice_for.at(values_.author) : rule.advice;
    Strings sentences = metrics_.remarks(advice.cases);
    if (!advice.text.source.empty()) sentences.insert(sentences.begin(), metrics_.fill(advice.text));
    Finding finding{&rule, judgement.severity, metrics_.fill(rule.message), join(sentences, " "), judgement.reason};
    finding.location = locate(rule.location);
    finding.in_library = values_.author == Author::library;
    if (!finding.info_reason.empty()) return finding;
    if (only_the_library_can_fix(rule)) {
      demote(finding, "The kernel is a library's, and its caller cannot change this.");
      return finding;
    }
    estimate(finding);
    if (finding.severity > Severity::info) demote_if_gain_is_small(finding);
    return finding;
  }

  [[nodiscard]] std::optional<Location> locate(const Locator& locator) const {
    if (!report_.source) return std::nullopt;
    const Metric* metric = locator.metric ? &whole_.catalog.metrics[*locator.metric] : nullptr;
    if (metric != nullptr && metric->kind == Metric::Kind::over_lines && metrics_.value(*locator.metric).present())
      return report_.source->locate_line(values_.largest(*metric).line);
    return report_.source->locate(locator);
  }

  void estimate(Finding& finding) {
    if (finding.rule->estimate.empty()) return;
    const Value speedup = metrics_.evaluate(finding.rule->estimate);
    if (!speedup.present() || speedup.number < 1) return;
    const Value& headroom = value("headroom");
    finding.estimated_speedup = headroom.present() ? std::min(speedup.number, headroom.number) : speedup.number;
    const Value takes = finding.rule->takes.empty() ? Value::of(1 - 1 / *finding.estimated_speedup)
                                                    : metrics_.evaluate(finding.rule->takes);
    finding.claim = value("duration").number * std::clamp(takes.number, 0.0, 1.0);
  }

  [[nodiscard]] double least_speedup(const Rule& rule) const {
    const double usual = value(values_.author == Author::library ? "least_library_speedup" : "least_speedup").number;
    return std::max(rule.least_speedup.value_or(0), rule.built_in ? usual : 0);
  }

  // The reason why this speedup is too small for a warning, or "" if it is large enough. The default minimums apply
  // only to built-in rules; a user's rule keeps its severity unless it sets `least_speedup`.
  [[nodiscard]] std::string why_gain_is_too_small(const Rule& rule, double speedup) const {
    const double gain = value("duration").number * (1 - 1 / speedup);
    if (rule.built_in && value("duration").present() && gain < value("least_gain").number)
      return concat("Only ", format_quantity(gain, "ns"), " are at stake.");
    return speedup < least_speedup(rule)
               ? fmt::format("The gain, about {:.2f}x, is within the error of its model.", speedup)
               : "";
  }

  // Lowers a finding to `info` if its gain is small. The finding keeps its claim, since a small cost still belongs in
  // the time account. If the estimate has no value, the headroom serves as its upper bound.
  void demote_if_gain_is_small(Finding& finding) {
    const Rule& rule = *finding.rule;
    const bool capped =
        !rule.estimate.empty() && !metrics_.evaluate(rule.estimate).present() && value("headroom").present();
    if (!finding.estimated_speedup && !capped) return;
    if (std::string reason = why_gain_is_too_small(rule, finding.estimated_speedup.value_or(value("headroom").number));
        !reason.empty())
      demote(finding, std::move(reason));
  }

  const Report& whole_;
  const LaunchValues& values_;
  LaunchReport& report_;
  Evaluator& metrics_;
  Outlook outlook_;
  bool omitted_info_finding_ = false;  // an `info` finding was omitted, so a time account would be incomplete
};

}  // namespace

void add_findings(const Report& whole, const LaunchValues& values, LaunchReport& report) {
  Findings findings(whole, values, report);
  findings.add(false);
  findings.demote_symptoms();
  findings.build_time_account();
  if (!findings.is_explained()) findings.add(true);
  const auto weight = [](const Finding& f) { return std::tuple(f.severity, f.estimated_speedup.value_or(0), f.claim); };
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
}

}  // namespace warpgauge
