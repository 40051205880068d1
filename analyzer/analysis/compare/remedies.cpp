#include "analysis/compare/remedies.hpp"

#include <cmath>

#include "analysis/kernel/launch_values.hpp"

namespace warpgauge {
namespace {

constexpr std::uint64_t gemm_alignment = 8;

// Evaluates metrics for one kind of launch after another.
class KindEvaluator {
 public:
  KindEvaluator(const Report& report, const std::vector<LaunchKind>& kinds)
      : report_(report), metrics_(report.catalog, [this](const Metric& metric) { return value_of(metric); }) {
    const Metric& conversion = report.catalog.metrics[report.role("is_layout_conversion")];
    for (const LaunchKind& kind : kinds) {
      has_conversions_ = has_conversions_ || matches_kind(conversion, kind.kernel, *kind.origin);
      is_compiled_ = is_compiled_ || kind.origin->operation == "torch.compile";
    }
    for (const LaunchReport& launch : report.launches) {
      if (launch.launch->status != Status::skipped) by_shape_[launch.launch->shape()].push_back(&launch);
    }
  }

  Evaluator& of(const LaunchKind& kind) {
    const auto& devices = report_.capture.devices;
    const auto found = std::find_if(devices.begin(), devices.end(), [&kind](const DeviceInfo& device) {
      return device.ordinal == kind.first->event->device;
    });
    const DeviceInfo& device = found != devices.end() ? *found : no_device_;
    device_values_ =
        &by_device_.try_emplace(&device, report_.catalog, no_launch_, device, no_name_, nullptr, false).first->second;
    kind_ = &kind;
    metrics_.forget();
    metrics_.assume_chip(device.chip);
    find_facts();
    return metrics_;
  }

 private:
  void give(const std::string& name, double number, std::string label) {
    facts_[name] = number;
    if (const auto id = report_.catalog.find_metric(name)) metrics_.give_label(*id, std::move(label));
  }

  void find_facts() {
    const LaunchKind& kind = *kind_;
    facts_ = {{"program__work_time", kind.time / kind.count},
              {"program__work_count", kind.count},
              {"program__work_fused_time", kind.fused_time / kind.count},
              {"program__work_passed_bytes", kind.passed_bytes / kind.count},
              {"program__work_in_attention", kind.in_attention},
              {"program__work_feeds_gemm", kind.feeds_gemm},
              {"program__work_is_backward", !kind.origin->backward.empty()},
              {"program__has_layout_conversions", has_conversions_},
              {"program__is_compiled", is_compiled_}};
    give("program__work_largest_input", elements_of(kind.shapes->largest()), shape_text(kind.shapes->largest()));
    find_gemm_facts(kind.is_gemm ? kind.shapes->gemm.value_or(OperatorShapes::Gemm()) : OperatorShapes::Gemm());
    find_measured_facts();
  }

  void find_gemm_facts(const OperatorShapes::Gemm& gemm) {
    facts_["program__work_flops"] = gemm.flops;
    facts_["program__work_elements"] = elements_of(gemm.operands[0]) + elements_of(gemm.operands[1]) + gemm.result;
    std::uint64_t odd = 0;
    std::string tensor;
    // The sizes of a layer are those of its weights, since the number of its input's rows does not matter.
    for (const auto& sizes : std::span(gemm.operands).subspan(kind_->origin->operation == "aten::linear" ? 1 : 0)) {
      for (const std::uint64_t size : std::span(sizes).last(std::min<std::size_t>(2, sizes.size()))) {
        if (size % gemm_alignment == 0 || size <= std::max<std::uint64_t>(odd, 1)) continue;
        odd = size;
        tensor = shape_text(sizes);
      }
    }
    const std::uint64_t padded = (odd + gemm_alignment - 1) / gemm_alignment * gemm_alignment;
    give("program__work_odd_size", static_cast<double>(odd),
         concat("The ", tensor, " operand of ", kind_->origin->operation, " has the size ", odd));
    give("program__work_padded_size", static_cast<double>(padded), concat(padded));
  }

  // Page faults make a launch unlike its replay, so any launch of the shape stands in: the slowest.
  void find_measured_facts() {
    const auto number = [this](const LaunchReport& launch, const char* role) {
      const Value& value = launch.metrics->value(report_.role(role));
      return value.present() ? std::optional(value.number) : std::nullopt;
    };
    double& managed = facts_["program__work_managed_bytes"];
    if (!kind_->first->is_kernel()) return;
    for (const LaunchReport* launch : by_shape_[kind_->first->shape()]) {
      managed = std::max(managed, number(*launch, "managed_bytes").value_or(0));
      if (const auto duration = number(*launch, "duration"))
        facts_["program__work_replayed_time"] = std::max(facts_["program__work_replayed_time"], *duration);
    }
  }

  [[nodiscard]] Value value_of(const Metric& metric) const {
    if (metric.kernel_pattern || metric.operator_pattern)
      return Value::of(static_cast<double>(matches_kind(metric, kind_->kernel, *kind_->origin)));
    if (const auto fact = facts_.find(metric.name); fact != facts_.end()) return Value::of(fact->second);
    if (metric.name.starts_with("device__")) return device_values_->of(metric);
    if (kind_->launch != nullptr) return kind_->launch->metrics->value(metric.name);
    return Value::missing(Absence::not_collected, metric.name + " was not collected");
  }

  const Report& report_;
  Evaluator metrics_;
  const Launch no_launch_{};
  const KernelName no_name_{""};
  const DeviceInfo no_device_{};
  std::map<const DeviceInfo*, LaunchValues> by_device_;
  std::map<KernelShape, std::vector<const LaunchReport*>> by_shape_;
  bool has_conversions_ = false, is_compiled_ = false;
  const LaunchKind* kind_ = nullptr;
  const LaunchValues* device_values_ = nullptr;
  Facts facts_;
};

// What one rule saves of all launches of one kind.
struct Saving {
  const Rule* rule;
  const LaunchKind* kind;
  double ns;
};

// By remedy. Of the rules with one remedy, a kind of launch keeps the one that saves most.
std::map<std::string, std::vector<Saving>> savings_of(const Catalog& catalog, const std::vector<LaunchKind>& kinds,
                                                      KindEvaluator& evaluator) {
  std::map<std::string, std::vector<Saving>> by_remedy;
  for (const LaunchKind& kind : kinds) {
    Evaluator& metrics = evaluator.of(kind);
    for (const Rule& rule : catalog.rules) {
      if (!rule.enabled || !rule.per_launch || judge(rule, metrics).outcome != Outcome::fires) continue;
      const Value each = metrics.evaluate(rule.at_stake);
      if (!each.present() || each.number <= 0) continue;
      const Saving saving{&rule, &kind, std::min(each.number * kind.count, kind.time)};
      std::vector<Saving>& savings = by_remedy[rule.remedy];
      if (savings.empty() || savings.back().kind != &kind) savings.push_back(saving);
      if (saving.ns > savings.back().ns) savings.back() = saving;
    }
  }
  return by_remedy;
}

template <class Key>
std::vector<Key> keys_by_time(const std::map<Key, double>& times) {
  std::vector<Key> keys;
  keys.reserve(times.size());
  for (const auto& entry : times) keys.push_back(entry.first);
  std::stable_sort(keys.begin(), keys.end(),
                   [&times](const Key& a, const Key& b) { return times.at(a) > times.at(b); });
  return keys;
}

Remedy remedy_of(const std::vector<Saving>& savings, Framework framework, KindEvaluator& evaluator) {
  using Line = std::pair<std::string_view, std::uint32_t>;
  std::map<std::string, double> kernels;
  std::map<Line, double> lines;
  Remedy remedy;
  for (const Saving& saving : savings) {
    remedy.saves += saving.ns;
    if (saving.kind->job != nullptr) kernels[saving.kind->first->name()] += saving.ns;
    lines[{saving.kind->origin->file, saving.kind->origin->line}] += saving.ns;
  }
  remedy.kernels = keys_by_time(kernels);
  remedy.has_other_origins = lines.size() > 1;
  // The forward pass has the code to change.
  const Line line = keys_by_time(lines).front();
  const auto rank = [&line](const Saving& saving) {
    const Origin& origin = *saving.kind->origin;
    return std::tuple(Line(origin.file, origin.line) == line, origin.backward.empty(), saving.kind->job != nullptr,
                      saving.ns);
  };
  const Saving& top = *std::max_element(savings.begin(), savings.end(),
                                        [&rank](const auto& a, const auto& b) { return rank(a) < rank(b); });
  const Rule& rule = *(remedy.rule = top.rule);
  Evaluator& metrics = evaluator.of(*top.kind);
  remedy.origin = top.kind->first->is_kernel() ? top.kind->first->origin() : nullptr;
  remedy.message = metrics.fill(rule.message);
  remedy.advice = metrics.advice(rule.advice);
  if (const auto code = rule.code.find(framework); code != rule.code.end()) remedy.code = metrics.fill(code->second);
  return remedy;
}

// Its kernels are those that the GPU waited for.
Remedy remedy_of(const ProgramFinding& finding) {
  std::map<std::string, double> kernels;
  std::map<std::string, double> lines;
  std::map<std::string, const Origin*> origins;
  for (const TimeUse* use : finding.about) {
    for (const TimePlace& place : use->places) {
      if (place.work->is_kernel()) kernels[place.work->name()] += static_cast<double>(place.length());
      if (const Origin* origin = place.work->origin()) {
        lines[line_of(*origin)] += static_cast<double>(place.length());
        origins.try_emplace(line_of(*origin), origin);
      }
    }
  }
  return {finding.rule,
          finding.at_stake,
          finding.message,
          finding.advice,
          finding.code,
          keys_by_time(kernels),
          lines.empty() ? nullptr : origins.at(keys_by_time(lines).front()),
          lines.size() > 1};
}

}  // namespace

Remedies::Remedies(const Report& report, const LaunchKinds::FindLaunch& launch_for) {
  const ProgramReport& program = *report.program;
  const double elapsed = program.time("program_busy").value_or(0) + program.time("program_idle").value_or(0);
  const double least = constant(report.catalog, "least_remedy") * elapsed;
  const LaunchKinds launches(report, launch_for);
  KindEvaluator evaluator(report, launches.kinds);
  std::map<const LaunchKind*, Saving> best;
  for (const auto& [name, savings] : savings_of(report.catalog, launches.kinds, evaluator)) {
    Remedy remedy = remedy_of(savings, program.framework, evaluator);
    if (remedy.saves < least) continue;
    all.push_back(std::move(remedy));
    for (const Saving& saving : savings) {
      Saving& known = best.try_emplace(saving.kind, saving).first->second;
      if (saving.ns > known.ns) known = saving;
    }
  }
  std::map<const Job*, std::map<std::string, double>> by_rule;
  for (const auto& [kind, saving] : best) {
    by_job[kind->job].ns += saving.ns;
    by_rule[kind->job][saving.rule->id] += saving.ns;
  }
  for (auto& [job, time] : by_job) time.rule = report.catalog.find_rule(keys_by_time(by_rule.at(job)).front());
  for (const ProgramFinding& finding : program.findings) {
    if (finding.is_remedy()) all.push_back(remedy_of(finding));
  }
  for (Remedy& remedy : all) remedy.code = std::string(trim(remedy.code));
  std::stable_sort(all.begin(), all.end(), [](const Remedy& a, const Remedy& b) { return a.saves > b.saves; });
}

}  // namespace warpgauge
