#include "analysis/kernel/launch_values.hpp"

#include <cmath>

#include "analysis/kernel/reach_facts.hpp"
#include "analysis/metrics/address_facts.hpp"
#include "analysis/metrics/library_kernels.hpp"

namespace warpgauge {
namespace {

Value measured(const Metric& metric, std::optional<double> number) {
  if (!number) return Value::missing(Absence::not_collected, metric.name + " was not collected");
  if (std::isfinite(*number)) return Value::of(*number);
  return Value::missing(Absence::undefined, concat("the GPU returned no value for ", metric.name));
}

Value closed_code() {
  return Value::missing(
      Absence::not_on_chip,
      "it needs the kernel's code, and that of NVIDIA's closed libraries is neither read nor patched");
}

std::optional<double> fact_of(const Facts& facts, const Metric& metric) {
  const auto found = facts.find(metric.name);
  return found != facts.end() ? std::optional(found->second) : std::nullopt;
}

Author author_of(const Catalog& catalog, const Launch& launch, const KernelName& name, const SourceProfile* source) {
  const bool has_listing = source != nullptr && !source->code->functions.empty();
  const Strings& files = has_listing ? source->code->functions.front()->files : Strings();
  // Recognise Triton by a .py source file and an unmangled name. Numba's kernels also come from Python, but have
  // mangled names.
  const bool triton = name.mangled == name.demangled &&
                      std::any_of(files.begin(), files.end(), [](const auto& file) { return file.ends_with(".py"); });
  if (launch.library.value_or("").starts_with("xla_cuda_plugin")) return Author::xla;
  const bool listed = counts_as_library_kernel(catalog, launch.library, name);
  // A library's CUDA kernel that has line information was presumably built by the user, who can therefore change it.
  if (listed && (triton || files.empty())) return Author::library;
  return triton ? Author::triton : Author::cuda;
}

}  // namespace

LaunchValues::LaunchValues(const Catalog& catalog, const Launch& launch, const DeviceInfo& device,
                           const KernelName& name, const SourceProfile* source, bool may_get_more)
    : author(author_of(catalog, launch, name, source)),
      is_closed_(launch.is_closed()),
      catalog_(catalog),
      launch_(launch),
      device_(device),
      source_(source),
      may_get_more_(may_get_more),
      facts_(launch_facts(launch, device)) {
  facts_["launch__l2_evicted"] = static_cast<double>(launch.cache_control == "all");
  facts_["device__is_geforce"] = static_cast<double>(has_text(device.name, "GeForce"));
  facts_["device__has_tensor_cores"] = static_cast<double>(device.chip != "TU116" && device.chip != "TU117");
  facts_["launch__from_triton"] = static_cast<double>(author == Author::triton);
  facts_["launch__from_library"] = static_cast<double>(author == Author::library);
  if (launch.addresses) facts_.merge(address_facts(*launch.addresses, device));
  for (const auto& [fact, value] : reach_facts(launch, source)) {
    if (value) {
      facts_[fact] = *value;
    } else {
      absent_facts_[fact] = "its addresses could not be traced to recorded arguments";
    }
  }
}

Value LaunchValues::of(const Metric& metric, std::optional<std::size_t> line) const {
  if (metric.kind == Metric::Kind::counter) {
    const auto number = launch_.counters.find(metric.name);
    if (!number && launch_.without_counters)
      return Value::missing(Absence::not_on_chip, "it needs hardware counters, which were not read");
    if (!number && is_closed_ && patches_the_kernel(metric.name)) return closed_code();
    const Strings& planned = device_.planned_counters;
    if (!number && may_get_more_ && std::binary_search(planned.begin(), planned.end(), metric.name))
      return Value::missing(Absence::pending, metric.name + " was not collected; 'check -o' collects all");
    if (number || !contains(device_.absent_counters, metric.name)) return measured(metric, number);
    return Value::missing(Absence::not_on_chip, concat(device_.chip, " has no ", metric.name));
  }
  if (metric.kind == Metric::Kind::experiment) return of_experiment(metric);
  if (metric.kind != Metric::Kind::fact) return of_code(metric, line);
  const auto number =
      metric.name.starts_with("device__attribute_") ? device_.facts.find(metric.name) : fact_of(facts_, metric);
  // If occupancy was computed, a missing launch__occupancy_* value does not exist for this launch. Do not report it as
  // not collected.
  if (!number && metric.name.starts_with("launch__occupancy_") && facts_.contains("launch__occupancy_limit_blocks"))
    return Value::missing(Absence::nothing_to_measure, "there is none");
  if (const auto absent = absent_facts_.find(metric.name); absent != absent_facts_.end())
    return Value::missing(Absence::nothing_to_measure, absent->second);
  return measured(metric, number);
}

Value LaunchValues::of_experiment(const Metric& metric) const {
  if (is_closed_) return closed_code();
  for (const ExperimentResult& result :
       experiments != nullptr ? std::span(*experiments) : std::span<const ExperimentResult>()) {
    if (result.raw->is_one_line || result.definition == nullptr ||
        &catalog_.metrics[result.definition->duration] != &metric)
      continue;
    if (result.duration) return Value::of(*result.duration);
    return Value::missing(Absence::not_collected, concat("the experiment ", result.raw->change, " has no result"));
  }
  return Value::missing(Absence::not_collected, metric.name + " was not collected");
}

Value LaunchValues::of_code(const Metric& metric, std::optional<std::size_t> line) const {
  if (is_closed_ && (source_ == nullptr || !source_->has_counts)) return closed_code();
  if (source_ == nullptr) return measured(metric, std::nullopt);
  if (const auto number = fact_of(source_->facts, metric)) return measured(metric, number);
  if (!source_->has_counts || metric.kind == Metric::Kind::instruction) return measured(metric, std::nullopt);
  if (!source_->code->has_text) return Value::missing(Absence::not_collected, metric.name + " needs nvdisasm");
  if (metric.kind == Metric::Kind::source) return measured(metric, std::nullopt);
  if (metric.kind == Metric::Kind::over_lines) return largest(metric).value;
  const InstructionSum& sum = source_->sum_of(metric);
  // A model's sum takes estimates away from counts, and below zero means none.
  if (!line && metric.is_internal && sum.total.number < 0) return Value::of(0);
  if (!line || !sum.total.present()) return sum.total;
  return Value::of(sum.by_line.contains(*line) ? sum.by_line.at(*line) : 0);
}

LaunchValues::LineValue LaunchValues::largest(const Metric& metric) const {
  LineValue best{Value::missing(Absence::nothing_to_measure, "no source line has a value; compile with -lineinfo")};
  for (const auto& entry : source_->active_lines) {
    const std::size_t line = entry.first;
    Evaluator metrics(catalog_, [this, line](const Metric& input) { return of(input, line); });
    const Value value = metrics.evaluate(metric.formulas.front());
    if (value.does_not_apply()) continue;
    if (!value.present()) return {value};
    if (!best.value.present() || value.number > best.value.number) best = {value, line};
  }
  return best;
}

}  // namespace warpgauge
