#include "view/program/timeline.hpp"

#include "analysis/metrics/units.hpp"
#include "view/program/program.hpp"

namespace warpgauge {

Strings headlines_of(const Lanes& lanes) { return {busy_and_idle_text(lanes.program)}; }

Strings notes_of(const Lanes& lanes) {
  const ProgramReport& program = lanes.program;
  Strings notes;
  if (const double set_up = program.time("program_set_up").value_or(0);
      set_up > least_share_noted * static_cast<double>(lanes.end - lanes.start))
    notes.push_back(set_up_note(set_up));
  if (lanes.tracks.empty()) notes.emplace_back("No counters were sampled.");
  std::uint64_t lost = 0;
  std::size_t places = 0;
  for (const Lanes::Loss& loss : lanes.losses) {
    for (const auto& [start, end] : loss.spans) lost += end - start;
    places += loss.spans.size();
  }
  if (lost > 0)
    notes.push_back(concat("Samples are lost for ", format_time(static_cast<double>(lost)), ", in ",
                           counted(places, "place"),
                           lanes.losses.size() > 1 ? concat(", summed over ", lanes.losses.size(), " GPUs") : "",
                           ". Changing the interval loses some, while --interval 250us lasts for 25 s."));
  return notes;
}

Details details_of(const Lanes::Subject& subject, const Origin* origin) {
  if (subject.job == nullptr) return {};
  const Job& job = *subject.job;
  const KernelShape& shape = job.first().shape();
  Details details{{"Kernel", KernelName(shape.mangled).demangled},
                  {"Shape", format_shape(shape)},
                  {"Launches like it", concat(job.launches.size(), ", of ", format_time(job.shortest), " to ",
                                              format_time(job.longest), "; ", format_time(job.total), " in all")}};
  if (const std::string text = origin_text({.origin = origin}); !text.empty()) details.emplace_back("From", text);
  if (const std::string text = fused_text(origin); !text.empty()) details.emplace_back("Fuses", text);
  return details;
}

Details sampled_details_of(const Lanes& lanes, const Lanes::Subject& subject) {
  const SampledFigures& figures = subject.figures;
  Details details;
  if (figures.launches > 1)
    details.emplace_back("Sampled figures", concat("means over ", figures.launches, " launches like it"));
  if (!figures.missing.empty()) details.emplace_back("Sampled figures", "none: " + figures.missing);
  if (!figures.values.empty()) details.emplace_back("Sampled verdict", concat(figures.verdict, ". ", figures.summary));
  for (const auto& [id, value] : figures.values) {
    const Metric& metric = lanes.program.catalog.metrics[id];
    details.emplace_back(metric.title + " (sampled)", format_quantity(value, metric.unit));
  }
  if (figures.shared) details.emplace_back("Beware", shared_counters_caveat);
  return details;
}

std::string host_activity_in(const TimePlace& gap) {
  if (gap.was_queued) return "had already queued the next work";
  const Origin* origin = gap.work->origin();
  const std::string line = origin != nullptr ? line_of(*origin) : "";
  const std::string name = gap.host != nullptr ? gap.work->trace->names[gap.host->subject] : "";
  return concat(gap.host == nullptr                 ? "ran its own code"
                : gap.host->kind == EventKind::call ? "was in " + name
                                                    : concat("was in the range '", name, "'"),
                line.empty() ? "" : ", before " + line);
}

MetricIds charted_metrics(const Lanes& lanes) {
  MetricIds ids;
  for (const Lanes::Track& track : lanes.tracks) {
    if (is_charted(track)) add_once(ids, *lanes.program.catalog.find_metric(track.metric->name));
  }
  return ids;
}

}  // namespace warpgauge
