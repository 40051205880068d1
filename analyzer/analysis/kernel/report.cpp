#include "analysis/kernel/report.hpp"

#include <cmath>
#include <set>

#include "analysis/kernel/findings.hpp"
#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/outlook.hpp"
#include "analysis/metrics/units.hpp"
#include "base/parallel.hpp"

namespace warpgauge {
namespace {

void add_verdict(const Catalog& catalog, LaunchReport& report) {
  Outlook outlook(catalog, *report.metrics);
  for (const Verdict& verdict : catalog.verdicts) {
    const Value holds = report.metrics->evaluate(verdict.remark.when);
    const Bounds could = holds.absence == Absence::pending ? outlook.of(verdict.remark.when) : Bounds::of(holds);
    if (could.is_false()) continue;
    if (could.is_true()) report.verdict = verdict.name;
    if (!could.is_true()) {
      report.summary = concat("No verdict: ", holds.reason, ".");
    } else if (outlook.lacking(verdict.remark.text.inputs(), Absence::pending).empty()) {
      report.summary = report.metrics->fill(verdict.remark.text);
    }
    return;
  }
}

void add_roofline(const Catalog& catalog, const Section::Group& group, LaunchReport& report) {
  constexpr std::string_view marker = ".in_use";
  Evaluator& metrics = *report.metrics;
  report.dram_roof = metrics.value("roofline.dram_bandwidth").number;
  for (const MetricId id : group.metrics) {
    const std::string& name = catalog.metrics[id].name;
    if (!name.ends_with(marker) || !metrics.value(id).is_true()) continue;
    const std::string prefix = name.substr(0, name.size() - marker.size());
    const auto rate = catalog.find_metric(prefix + ".rate");
    const auto get = [&](const char* part) { return metrics.value(prefix + part).number; };
    if (!rate || !(get(".rate") > 0 && get(".roof") > 0 && report.dram_roof > 0)) continue;
    const auto intensity = [&](const char* bytes) {
      return metrics.value(bytes).number > 0 ? std::optional(get(".operations") / metrics.value(bytes).number)
                                             : std::nullopt;
    };
    RooflinePoint point{prefix.substr(prefix.find('.') + 1),
                        catalog.metrics[*rate].title,
                        get(".rate"),
                        get(".roof"),
                        get(".ridge"),
                        intensity("dram.bytes"),
                        intensity("l2.bytes"),
                        intensity("l1.bytes")};
    point.share_of_limit =
        point.rate / std::min(point.roof, point.dram_intensity ? *point.dram_intensity * report.dram_roof : point.roof);
    report.roofline.push_back(point);
  }
  if (report.dram_roof > 0 && !report.source && report.launch->is_closed()) {
    report.roofline_note =
        "For a closed library's kernel only tensor work is known, because counting other operations would patch the "
        "kernel.";
  } else if (report.roofline.empty()) {
    report.roofline_note =
        report.dram_roof > 0 ? "The kernel does almost no floating-point or tensor work." : "Not measured.";
  }
}

const Strings tested_chips{"GH100"};

// Says so if the launch took a clearly different time in the program's trace than in its replay.
void note_traced_time(const Report& whole, LaunchReport& report) {
  constexpr double least_share = 0.2;
  constexpr double least_ns = 3500;  // starting on an idle GPU alone makes a replay about 2 us longer
  const auto traced = report.launch->traced_ns;
  const Value& replayed = report.metrics->value(whole.role("duration"));
  if (!traced || !replayed.present()) return;
  if (std::abs(*traced - replayed.number) < std::max(least_ns, least_share * std::max(*traced, replayed.number)))
    return;
  report.notes.push_back(
      concat("In the program this launch took ", format_time(*traced), ", against ", format_time(replayed.number),
             " replayed. ",
             *traced < replayed.number
                 ? "In the program its inputs may already be in L2, and its start overlaps the previous kernel."
             : report.metrics->value(whole.role("managed_bytes")).number > 0
                 ? "In the program it probably waits for page faults on its managed memory."
                 : "In the program it may share the GPU with other work, run at a lower clock, or wait while L2 writes "
                   "back the previous kernel's results."));
}

void add_notes(const Report& whole, LaunchReport& report) {
  report.notes = texts_of(report.launch->notes);
  if (!report.source && report.launch->is_closed()) {
    report.notes.emplace_back(
        "The kernel belongs to a closed library from NVIDIA: its code is neither read nor patched, so there is no "
        "listing, and figures and rules that need the code do not apply.");
  }
  for (auto& note : report.metrics->remarks(whole.catalog.quality_notes)) report.notes.push_back(std::move(note));
  note_traced_time(whole, report);
  Strings impossible;
  for (const MetricId id : whole.listed) {
    const Metric& metric = whole.catalog.metrics[id];
    if (metric.scale() == Scale::other || metric.may_exceed_one || !metric.members.empty()) continue;
    const double share = report.metrics->value(id).number / (metric.scale() == Scale::share ? 1 : 100);
    if (share < 0 || share > highest_possible_share)
      impossible.push_back(concat(metric.name, " = ", report.metrics->text(id)));
  }
  if (!impossible.empty()) {
    report.notes.push_back(
        concat("These values are impossible, but are shown as they were measured: ", join(impossible, ", "),
               ". Its counters come from different passes, which disagreed."));
  }
  if (!report.source || report.source->code->functions.empty()) return;
  if (report.source->code->functions.front()->debug_build) {
    report.notes.emplace_back(
        "Built with -G, which turns optimisation off: this is not the speed of a release build. Use -lineinfo "
        "instead.");
  }
  if (const auto& samples = report.launch->samples; samples && samples->dropped > 0) {
    report.notes.push_back(concat(counted(samples->dropped, "PC sample"), " were dropped."));
  }
}

MetricIds listed_metrics(const Catalog& catalog, const Contents& contents) {
  std::set<MetricId> ids;
  for (MetricIds open = contents.needs(catalog); !open.empty();) {
    const MetricId id = open.back();
    open.pop_back();
    const Metric& metric = catalog.metrics[id];
    const bool asked_for = metric.kind != Metric::Kind::counter || contains(contents.metrics, id);
    if (asked_for && ids.insert(id).second) {
      for (const MetricId input : metric.inputs()) open.push_back(input);
    }
  }
  std::erase_if(ids, [&](MetricId id) { return catalog.metrics[id].is_internal && !contains(contents.metrics, id); });
  return {ids.begin(), ids.end()};
}

// Launches of the same code share one Listing, so that each launch costs only the processing of its own tables. A
// Listing fills its caches lazily and without locks, so one thread must analyse all launches that share it.
using LaunchesByCode = std::map<std::vector<const FunctionCode*>, std::vector<LaunchReport*>>;

void analyse(const Report& whole, LaunchReport& report) {
  const bool may_get_more = whole.contents.in_rounds && !report.launch->counters.numbers.empty();
  const Catalog& catalog = whole.catalog;
  const auto values = std::make_shared<LaunchValues>(catalog, *report.launch, *report.device, *report.name,
                                                     report.source.get(), may_get_more);
  const auto evaluator = [&](Substitutes substitutes) {
    return std::make_unique<Evaluator>(
        catalog, [values](const Metric& metric) { return values->of(metric); }, substitutes);
  };
  const bool is_probed = report.launch->without_counters && report.source && report.source->has_counts;
  report.metrics = evaluator(is_probed ? Substitutes::counted : Substitutes::none);
  if (is_probed) report.model = evaluator(Substitutes::modelled);
  if (report.launch->status == Status::skipped) {
    report.notes = texts_of(report.launch->notes);
    return;
  }
  report.metrics->assume_chip(report.device->chip);
  report.for_rules().assume_chip(report.device->chip);
  report.experiments = experiment_results(catalog, *report.launch, report.source.get(),
                                          report.metrics->value(whole.role("duration")).number);
  values->experiments = &report.experiments;
  for (const char* role : {"floor", "headroom", "recoverable"}) {
    if (is_probed && report.model->value(whole.role(role)).present())
      report.metrics->assume(whole.role(role), report.model->value(whole.role(role)).number);
  }
  if (whole.contents.wants_verdict()) add_verdict(catalog, report);
  add_findings(whole, *values, report);
  const auto warns = [](const Finding& finding) { return finding.severity > Severity::info; };
  report.for_rules().assume(whole.role("has_warning"),
                            static_cast<double>(std::any_of(report.findings.begin(), report.findings.end(), warns)));
  if (!report.time_account.empty()) report.floor_notes = report.for_rules().remarks(catalog.floor_notes);
  for (const Section* section : whole.contents.sections) {
    for (const auto& group : section->groups) {
      if (group.show == Section::Show::roofline) add_roofline(catalog, group, report);
    }
  }
  add_notes(whole, report);
}

void analyse(const Report& whole, const CodeIndex& index, const LaunchesByCode::value_type& group) {
  const auto& [functions, launches] = group;
  const auto listing = std::make_shared<const Listing>(whole.catalog, whole.capture, functions);
  std::map<std::array<const void*, 3>, std::shared_ptr<const SourceProfile>> sources;
  for (LaunchReport* report : launches) {
    const Launch& launch = *report->launch;
    if (launch.counts || launch.samples || !functions.empty()) {
      auto& source = sources[{launch.counts.get(), launch.samples.get(), launch.addresses ? &launch : nullptr}];
      if (!source) source = std::make_shared<SourceProfile>(whole.catalog, whole.capture, index, listing, launch);
      report->source = source;
    }
    analyse(whole, *report);
  }
}

}  // namespace

Report::Report(const Catalog& definitions, const Capture& measurements, Contents chosen)
    : catalog(definitions),
      capture(measurements),
      contents(std::move(chosen)),
      listed(listed_metrics(catalog, contents)),
      problems(capture.problems) {
  if (!capture.traces.empty()) program = std::make_unique<ProgramReport>(catalog, capture);
  notes = texts_of(capture.notes);
  for (const DeviceInfo& device : capture.devices) {
    if (device.chip.empty() || contains(tested_chips, device.chip)) continue;
    add_once(notes,
             concat("warpgauge has never been run on ", device.chip,
                    " by its makers. 'warpgauge doctor --self-test' shows whether its counts and roofs hold there."));
  }
  if (std::any_of(capture.launches.begin(), capture.launches.end(), std::mem_fn(&Launch::without_counters))) {
    notes.emplace_back(
        "No hardware counters were read, so there is no verdict, roofline, cache or stall figure, and the rules that "
        "need those did not run. "
        "The findings rest on counted instructions and addresses, and on experiments; any use of a unit that they "
        "quote is modelled from those. "
        "'warpgauge doctor' says whether this machine allows counters, and how to allow them.");
  }
  const CodeIndex index(capture);
  std::map<std::string, std::shared_ptr<const KernelName>> names;
  LaunchesByCode by_code;
  std::vector<const LaunchesByCode::value_type*> groups;
  launches.reserve(capture.launches.size());
  for (const Launch& launch : capture.launches) {
    auto& name = names[launch.mangled];
    if (!name) name = std::make_shared<KernelName>(launch.mangled);
    const auto [entry, fresh] = by_code.try_emplace(index.functions_of(launch));
    if (fresh) groups.push_back(&*entry);
    entry->second.push_back(
        &launches.emplace_back(LaunchReport{launches.size(), &launch, &capture.devices[launch.device], name}));
  }
  number_variants(launches);
  for_each_in_parallel(groups.size(), [&](std::size_t i) { analyse(*this, index, *groups[i]); });
  for (const LaunchReport& report : launches) {
    if (report.launch->status != Status::measured) continue;
    for (const MetricId id : contents.metrics) {
      const Value& value = report.metrics->value(id);
      if (value.absence < Absence::not_collected) continue;
      add_once(problems,
               {ProblemCode::no_value, concat("No value for ", catalog.metrics[id].name, ": ", value.reason, "."), ""});
    }
  }
}

ExitCode Report::exit_code() const {
  if (!capture.program_failure.empty()) return ExitCode::program_failed;
  const bool whole =
      problems.empty() && std::all_of(capture.launches.begin(), capture.launches.end(),
                                      [](const Launch& launch) { return launch.status == Status::measured; });
  return whole ? ExitCode::done : ExitCode::unmeasured;
}

std::vector<Strings> Report::next_round() const {
  std::vector<Strings> wanted;
  for (const LaunchReport& launch : launches) {
    MetricIds open = contents.also_measure;
    for (const Undecided& undecided : launch.undecided) append(open, deciding_metrics(catalog, *undecided.rule));
    wanted.push_back(Outlook(catalog, *launch.metrics).lacking(open, Absence::pending));
  }
  return wanted;
}

namespace {

std::vector<KernelSummary> summarise(const Report& report, std::string (*identity)(const LaunchReport&)) {
  std::vector<KernelSummary> all;
  std::map<std::string, std::size_t> index_of;
  for (const LaunchReport& launch : report.launches) {
    const auto [entry, fresh] = index_of.try_emplace(identity(launch), all.size());
    if (fresh) all.emplace_back();
    all[entry->second].launches.push_back(&launch);
  }
  for (KernelSummary& kernel : all) {
    std::set<std::pair<std::string, std::int64_t>> processes;
    std::vector<double> durations;
    for (const LaunchReport* launch : kernel.launches) {
      processes.emplace(launch->launch->host, launch->launch->process);
      const Value& duration = launch->metrics->value(report.role("duration"));
      if (!duration.present() || launch->launch->status == Status::skipped) continue;
      durations.push_back(duration.number);
      kernel.shortest = std::min(kernel.shortest.value_or(duration.number), duration.number);
      if (!kernel.longest || duration.number > *kernel.longest) kernel.slowest = launch;
      kernel.longest = std::max(kernel.longest.value_or(0), duration.number);
    }
    kernel.ranks = processes.size();
    if (!durations.empty()) kernel.typical = median(durations);
  }
  return all;
}

}  // namespace

std::vector<KernelSummary> Report::kernels() const { return summarise(*this, kernel_identity); }

std::vector<KernelSummary> Report::gated_kernels() const { return summarise(*this, gate_identity); }

}  // namespace warpgauge
