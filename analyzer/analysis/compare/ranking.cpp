#include "analysis/compare/ranking.hpp"

#include "analysis/metrics/short_names.hpp"

namespace warpgauge {
namespace {

std::set<std::string> kernels_of(const Report& report) {
  std::set<std::string> names;
  if (report.program) {
    for (const Job& job : report.program->jobs) names.insert(job.first().name());
  } else {
    for (const Launch& launch : report.capture.launches) names.insert(launch.mangled);
  }
  return names;
}

bool comes_first(const RankedRow& a, const RankedRow& b) {
  return std::pair(a.recoverable.value_or(0), a.total) > std::pair(b.recoverable.value_or(0), b.total);
}

Strings ranges_of(const Work& work) {
  Strings names;
  if (work.call == nullptr) return names;
  for (const NvtxRange& range : work.trace->scopes[work.call->scope].ranges) names.push_back(range.name);
  return names;
}

// The launches of one launch group that have one origin.
struct LaunchSource {
  const Work* first;
  std::uint64_t calls = 0;
  double total = 0;
  std::size_t other_modules = 0;
};
using LaunchSources = std::map<std::pair<std::uint32_t, std::uint32_t>, LaunchSource>;  // by origin and scope

// Makes one source of a line that runs in many layers, so that a row shows the line that takes the most time.
void merge_modules(LaunchSources& sources) {
  std::map<std::pair<Origin, std::uint32_t>, LaunchSource*> lines;
  for (auto& [key, source] : sources) {
    const Origin* origin = source.first->origin();
    if (origin == nullptr || origin->module.empty()) continue;
    Origin line = *origin;
    line.module.clear();
    const auto [entry, fresh] = lines.try_emplace({std::move(line), key.second}, &source);
    if (fresh) continue;
    LaunchSource& kept = *entry->second;
    kept.calls += std::exchange(source.calls, 0);
    kept.total += source.total;
    ++kept.other_modules;
  }
  std::erase_if(sources, [](const auto& entry) { return entry.second.calls == 0; });
}

bool is_in_submodule(const Origin& origin) {
  return !origin.module.empty() && origin.module != concat('(', origin.model, ')');
}

// Whether one path could mean modules of different models, such as a generator's and a discriminator's.
bool has_several_models(const ProgramReport& program) {
  std::set<const Trace*> traces;
  for (const Job& job : program.jobs) traces.insert(job.first().trace);
  std::set<std::string> models;
  for (const Trace* trace : traces) {
    for (const Origin& origin : trace->origins) {
      if (is_in_submodule(origin)) models.insert(origin.model);
    }
  }
  return models.size() > 1;
}

class Ranker {
 public:
  explicit Ranker(Ranking& ranking)
      : ranking_(ranking),
        report_(ranking.report),
        names_(ranking.names = kernel_names(report_)),
        likeness_(report_.catalog),
        near_floor_(constant(report_.catalog, "near_floor")),
        tiny_kernel_(constant(report_.catalog, "tiny_kernel")),
        names_models_(ranking.by == RankBy::module && report_.program && has_several_models(*report_.program)) {
    for (const LaunchReport& launch : report_.launches) by_shape_.emplace(launch.launch->shape(), &launch);
  }

  void rank() {
    if (report_.program) {
      remedies_ = Remedies(report_, [this](const Job& job) { return launch_for(job); });
      ranking_.remedies = remedies_.all;
      for (const Job& job : report_.program->jobs) add_job(job);
    } else {
      for (const LaunchReport& launch : report_.launches) add_launch(launch);
    }
    for (auto& [name, parts] : parts_) ranking_.rows.push_back(merged(name, std::move(parts)));
    double work = 0;
    for (const RankedRow& row : ranking_.rows) {
      ranking_.launches += row.calls;
      ranking_.untimed_launches += row.calls - row.timed_calls;
      ranking_.unmeasured += row.unmeasured;
      ranking_.to_win_in_kernels += row.recoverable.value_or(0);
      work += row.total;
    }
    ranking_.busy = ranking_.whole = work;
    if (report_.program) add_program(*report_.program);
    std::stable_sort(ranking_.rows.begin(), ranking_.rows.end(), comes_first);
  }

 private:
  [[nodiscard]] const Value& value(const LaunchReport& launch, const char* role) const {
    return launch.metrics->value(report_.role(role));
  }

  // The measured launch whose duration is nearest to the job's.
  [[nodiscard]] const LaunchReport* launch_for(const Job& job) const {
    const LaunchReport* best = nullptr;
    std::pair<bool, double> least;
    for (auto [entry, end] = by_shape_.equal_range(job.first().shape()); entry != end; ++entry) {
      const LaunchReport& launch = *entry->second;
      const double duration = launch.launch->traced_ns.value_or(value(launch, "duration").number);
      const double nearest = std::clamp(duration, job.shortest, job.longest);
      const std::pair distance(launch.launch->status == Status::skipped, std::abs(duration - nearest));
      if (!likeness_.are_alike(duration, nearest) || (best != nullptr && distance >= least)) continue;
      best = &launch;
      least = distance;
    }
    return best;
  }

  [[nodiscard]] std::string cause_of(const LaunchReport& launch) const {
    const auto& account = launch.time_account;
    const auto warning = std::find_if(launch.findings.begin(), launch.findings.end(),
                                      [](const Finding& finding) { return finding.severity > Severity::info; });
    if (warning != launch.findings.end()) return warning->rule->cause;
    if (account.size() > 2 && 2 * account[1].ns > account.back().ns) return account[1].cause;
    if (!launch.undecided.empty() && launch.verdict == "unknown") return "measured only briefly";
    return launch.verdict == "unknown" ? "unexplained" : launch.verdict + ", unexplained";
  }

  // Of the time above the launch's floor. Nothing if its account has no such part.
  static std::optional<double> share_of(const std::string& cause, const LaunchReport& launch) {
    std::optional<double> own;
    double gap = 0;
    for (const TimePart& part : launch.time_account) {
      gap += &part != &launch.time_account.front() ? part.ns : 0;
      if (part.rule != nullptr && part.cause == cause) own = own.value_or(0) + part.ns;
    }
    return own && gap > 0 ? std::optional(*own / gap) : std::nullopt;
  }

  void judge(RankedRow& part) const {
    const LaunchReport* launch = part.launch;
    part.unmeasured = part.total;
    if (launch == nullptr) {
      part.cause = report_.launches.empty() ? "" : "not measured";
    } else if (launch->launch->status == Status::skipped) {
      part.cause = "not replayed; see timeline";
    } else if (!value(*launch, "floor").present()) {
      const Strings hints = launch->metrics->remarks(report_.catalog.hints);
      part.cause = hints.empty() ? "" : "perhaps " + hints.front();
    } else {
      // A launch can run faster in the program than in the replay, because its data may already be in L2. So take the
      // headroom from the program's own time, with the replay's headroom as an upper bound.
      const double floors = value(*launch, "floor").number * static_cast<double>(part.timed_calls);
      const double headroom = std::clamp(part.total / floors, 1.0, std::max(1.0, value(*launch, "headroom").number));
      const bool warns = !launch->findings.empty() && launch->findings.front().severity > Severity::info;
      const bool near_floor = headroom <= near_floor_ && (!warns || headroom == 1);
      part.unmeasured = 0;
      part.headroom = headroom;
      part.recoverable = near_floor ? 0 : part.total * (1 - 1 / headroom);
      part.cause = near_floor ? "near its floor" : cause_of(*launch);
      if (const auto share = share_of(part.cause, *launch)) part.cause_ns = *share * *part.recoverable;
    }
  }

  // A remedy and a faster kernel would save the same time, so only the larger saving counts.
  void apply_remedy(RankedRow& part, const Job* job) const {
    const auto found = remedies_.by_job.find(job);
    if (found == remedies_.by_job.end() || 2 * found->second.ns < part.recoverable.value_or(0)) return;
    part.recoverable = std::max(part.recoverable.value_or(0), found->second.ns);
    part.remedy = found->second.rule;
    part.cause = part.remedy->cause;
    part.cause_ns = found->second.ns;
    part.unmeasured = 0;
  }

  [[nodiscard]] std::string group_of(const std::string& mangled, const Origin* origin, const Strings& ranges) const {
    if (ranking_.by == RankBy::kernel) return names_.at(mangled);
    if (ranking_.by == RankBy::module) {
      if (origin == nullptr || origin->module.empty()) return "(no module)";
      return names_models_ && is_in_submodule(*origin) ? concat(origin->model, '.', origin->module) : origin->module;
    }
    const std::string operation = origin != nullptr ? operation_of(*origin) : "";
    if (ranking_.by == RankBy::operation) return operation.empty() ? "(unknown)" : operation;
    return ranges.empty() ? "(no range)" : join(ranges, "/");
  }

  void add_launch(const LaunchReport& launch) {
    const Launch& raw = *launch.launch;
    const Value& duration = value(launch, "duration");
    const bool timed = duration.present() && raw.status != Status::skipped;
    RankedRow part{RankedRow::Kind::kernels, names_.at(raw.mangled), 1 + raw.repeats, timed ? 1U : 0U,
                   timed ? duration.number : 0};
    part.shape = raw.shape();
    part.ranges = raw.nvtx_ranges;
    part.launch = &launch;
    judge(part);
    parts_[group_of(raw.mangled, nullptr, raw.nvtx_ranges)].push_back(std::move(part));
  }

  void add_job(const Job& job) {
    LaunchSources sources;
    for (const Work* work : job.launches) {
      const std::uint32_t scope = work->call != nullptr && ranking_.by == RankBy::range ? work->call->scope : 0;
      LaunchSource& source = sources.try_emplace({work->event->origin, scope}, LaunchSource{work}).first->second;
      ++source.calls;
      source.total += work->duration();
    }
    if (ranking_.by != RankBy::module) merge_modules(sources);
    RankedRow whole{RankedRow::Kind::kernels, names_.at(job.first().name()), job.launches.size(), job.launches.size(),
                    job.total};
    whole.shape = job.first().shape();
    whole.launch = launch_for(job);
    judge(whole);
    apply_remedy(whole, &job);
    const auto is_tiny = [this](const Work* work) { return work->duration() < tiny_kernel_; };
    tiny_time_saved_ += whole.recoverable.value_or(0) *
                        static_cast<double>(std::count_if(job.launches.begin(), job.launches.end(), is_tiny)) /
                        static_cast<double>(job.launches.size());
    std::map<std::string, std::vector<RankedRow>> groups;
    for (const auto& [key, source] : sources) {
      RankedRow part = whole;
      const double share = job.total > 0 ? source.total / job.total : 0;
      part.calls = part.timed_calls = source.calls;
      part.total = source.total;
      part.unmeasured *= share;
      if (part.recoverable) *part.recoverable *= share;
      if (part.cause_ns) *part.cause_ns *= share;
      part.origin = source.first->origin();
      part.ranges = ranges_of(*source.first);
      part.first_launch = source.first;
      part.other_origins = source.other_modules;
      groups[group_of(job.first().name(), part.origin, part.ranges)].push_back(std::move(part));
    }
    for (auto& [group, parts] : groups) {
      parts_[group].push_back(merged(whole.name, std::move(parts)));
      parts_[group].back().jobs.clear();
    }
  }

  static RankedRow merged(const std::string& name, std::vector<RankedRow> parts) {
    std::stable_sort(parts.begin(), parts.end(), comes_first);
    RankedRow row = parts.front();
    row.name = name;
    double floor = row.headroom ? (row.total - row.unmeasured) / *row.headroom : 0;
    double with_floor = row.headroom ? row.total - row.unmeasured : 0;
    for (const RankedRow& part : std::span(parts).subspan(1)) {
      row.calls += part.calls;
      row.timed_calls += part.timed_calls;
      row.total += part.total;
      row.unmeasured += part.unmeasured;
      row.other_origins += part.other_origins + (part.origin != row.origin ? 1 : 0);
      if (part.recoverable) row.recoverable = row.recoverable.value_or(0) + *part.recoverable;
      if (row.cause_ns && part.cause == row.cause) *row.cause_ns += part.cause_ns.value_or(0);
      if (part.headroom) floor += (part.total - part.unmeasured) / *part.headroom;
      if (part.headroom) with_floor += part.total - part.unmeasured;
    }
    if (floor > 0) row.headroom = with_floor / floor;
    row.jobs = std::move(parts);
    return row;
  }

  void add_program(const ProgramReport& program) {
    std::map<std::string, RankedRow> copies;
    double work_time = 0;
    for (const DeviceWork& device : program.devices) {
      for (const Work& work : device.work) {
        work_time += work.duration();
        if (work.is_kernel() && !work.chosen) ranking_.filtered_out += work.duration();
        if (work.is_kernel()) continue;
        RankedRow& row = copies[copy_title(work)];
        row.timed_calls = ++row.calls;
        row.total += work.duration();
      }
    }
    ranking_.busy = program.time("program_busy").value_or(0);
    ranking_.idle = program.time("program_idle");
    for (const Trace& trace : report_.capture.traces) {
      ranking_.overhead = std::max(ranking_.overhead, static_cast<double>(trace.removed_ns));
      ranking_.assumed_waits = std::max(ranking_.assumed_waits, static_cast<double>(trace.assumed_waits_ns));
      ranking_.uncertain = std::max(ranking_.uncertain, static_cast<double>(trace.uncertain_ns));
    }
    ranking_.set_up = program.time("program_set_up");
    ranking_.whole = work_time + ranking_.idle.value_or(0);
    // Concurrent kernels overlap, so the GPU saves less time than the sum of their individual savings.
    if (work_time > 0) ranking_.to_win_in_kernels *= ranking_.busy / work_time;
    for (const ProgramFinding& finding : program.findings) add_finding(finding, copies);
    add_other_idle_time(program);
    for (auto& [name, row] : copies) {
      row.kind = RankedRow::Kind::copies;
      row.name = name;
      if (name == name_of(CopyDirection::within_device) && !row.recoverable) {
        apply_remedy(row, nullptr);
        ranking_.to_win_outside += row.recoverable.value_or(0);
      }
      ranking_.rows.push_back(std::move(row));
    }
  }

  // Adds a row for the idle time that no finding accounts for.
  void add_other_idle_time(const ProgramReport& program) {
    RankedRow row{RankedRow::Kind::program, "other idle time"};
    for (const auto& entry : program.uses) {
      const TimeUse& use = entry.second;
      const auto is_about_it = [&use](const ProgramFinding& finding) { return contains(finding.about, &use); };
      if (!use.is_gap || std::any_of(program.findings.begin(), program.findings.end(), is_about_it)) continue;
      row.total += use.ns;
      row.timed_calls = row.calls += use.count;
    }
    if (row.total > 0) ranking_.rows.push_back(std::move(row));
  }

  void add_finding(const ProgramFinding& finding, std::map<std::string, RankedRow>& copies) {
    RankedRow row{RankedRow::Kind::program, finding.rule->cause};
    row.total = finding.time();
    row.recoverable = finding.at_stake;
    row.finding = &finding;
    const bool is_about_tiny_kernels = contains(finding.about, &report_.program->uses.at("tiny_kernel"));
    ranking_.to_win_outside += std::max(0.0, finding.at_stake - (is_about_tiny_kernels ? tiny_time_saved_ : 0));
    if (finding.is_remedy()) row.remedy = finding.rule;
    bool of_copies = false;
    for (const TimeUse* use : finding.about) {
      row.timed_calls = row.calls += use->count;
      for (const auto& [name, culprit] : use->culprits) {
        const auto copy = copies.find(name);
        if (copy == copies.end()) continue;
        of_copies = true;
        RankedRow& copied = copy->second;
        copied.recoverable = copied.recoverable.value_or(0) + finding.at_stake * culprit.ns / row.total;
        copied.cause = finding.rule->cause;
        copied.finding = &finding;
        // The GPU is idle while the driver stages a pageable copy, so count that time as part of the copy.
        if (use == &report_.program->uses.at("staging_gap")) copied.total += culprit.ns;
      }
      if (use->culprits.empty() || !row.cause.empty()) continue;
      row.cause = use->main_culprit().first;
      row.origin = use->main_culprit().second.work->origin();
      row.ranges = ranges_of(*use->main_culprit().second.work);
    }
    if (row.cause.empty()) row.cause = finding.rule->id;
    if (!of_copies) ranking_.rows.push_back(std::move(row));
  }

  Ranking& ranking_;
  const Report& report_;
  const std::map<std::string, std::string>& names_;
  Likeness likeness_;
  double near_floor_, tiny_kernel_;
  bool names_models_;
  Remedies remedies_;
  double tiny_time_saved_ = 0;  // in the kernels' own rows
  std::multimap<KernelShape, const LaunchReport*> by_shape_;
  std::map<std::string, std::vector<RankedRow>> parts_;  // keyed by the name of the row that they merge into
};

}  // namespace

Ranking::Ranking(const Report& ranked, RankBy grouping) : report(ranked), by(grouping) { Ranker(*this).rank(); }

std::string operation_of(const Origin& origin) {
  if (!origin.backward.empty())
    return origin.operation.empty() ? origin.backward : concat(origin.operation, " (", origin.backward, ')');
  return origin.operation.empty() ? origin.function : origin.operation;
}

std::map<std::string, std::string> kernel_names(const Report& report) {
  return short_names(report.catalog, kernels_of(report));
}

bool opens_on_ranking(const Report& report) {
  constexpr std::size_t a_few = 4;
  if (report.program) return !report.capture.picked_by_position;
  return report.contents.wants_verdict() && kernels_of(report).size() > a_few;
}

}  // namespace warpgauge
