#include "collect/replay/runner.hpp"

#include <utility>

namespace warpgauge {

Problem without_runner(const Problem& need, const Problem& failure) {
  return {failure.code, concat(need.detail, ", so only a copy in another process may be replayed. ", failure.detail),
          failure.remedy.empty() ? need.remedy : failure.remedy};
}

Problem closed_code() {
  return {ProblemCode::cannot_replay, "NVIDIA's licence forbids copying a kernel of its closed libraries.", ""};
}

namespace {

std::vector<std::uint64_t> sequences_of(const std::vector<RunnerJob>& jobs) {
  std::vector<std::uint64_t> sequences;
  sequences.reserve(jobs.size());
  for (const RunnerJob& job : jobs) sequences.push_back(job.work.steps.front().launch->sequence);
  return sequences;
}

// Runs the jobs whose steps have something planned. One that fails gets `note`, followed by the reason.
void run_planned(RunnerTask task, std::vector<RunnerJob>& jobs, Runner& runner, Reporter& reporter, const Note& note) {
  const std::vector<std::uint64_t> sequences = sequences_of(jobs);
  std::vector<RunnerJob*> wanted;
  for (RunnerJob& job : jobs) {
    const SavedWork::Step& step = job.work.steps.front();
    if (!step.experiments.empty() || !step.addresses.module.empty()) wanted.push_back(&job);
  }
  if (!wanted.empty()) runner.run(task, wanted);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].failure)
      reporter.send(
          message::LaunchNote{sequences[i], {note.code, concat(note.sentence, ' ', jobs[i].failure->detail)}});
  }
}

}  // namespace

void make_experiments(std::vector<RunnerJob> jobs, Runner& runner, Reporter& reporter) {
  auto planned =
      std::get<message::NextExperiments>(reporter.ask(message::ExperimentsDone{sequences_of(jobs)})).experiments;
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].work.steps.front().experiments = std::move(planned.at(i));
  run_planned(
      RunnerTask::experiment, jobs, runner, reporter,
      {NoteCode::no_experiments, "Its causes could not be tested by experiments, which run in another process."});
}

void probe_addresses(std::vector<RunnerJob> jobs, Runner& runner, Reporter& reporter) {
  auto plans = std::get<message::AddressPlans>(reporter.ask(message::AddressQuery{sequences_of(jobs)})).plans;
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].work.steps.front().addresses = std::move(plans.at(i));
  run_planned(RunnerTask::probe_addresses, jobs, runner, reporter,
              {NoteCode::no_addresses, "Its addresses could not be recorded, which is done in another process."});
}

void RunnerJob::add_kernel(const Kernel& kernel, bool is_selected) {
  if (kernel.record.is_closed()) throw Skip(closed_code());
  SavedWork::Step step;
  cubins.push_back(kernel.describe(step.call));
  step.module = cubins.back()->identity;
  if (is_selected) step.launch = kernel.record;
  work.steps.push_back(std::move(step));
}

std::set<Span> RunnerJob::choose_memory(bool all_that_was_saved) {
  const Snapshot& before = checkpoint->before;
  const ExposedCopy& exposed = *checkpoint->exposed;
  std::set<Span> buffers;
  work.allocations.clear();
  work.pieces.clear();
  const auto is_wanted = [&](const Region& region) {
    return all_that_was_saved || checkpoint->reached.contains(region.span.base);
  };
  const auto add = [this](const Region& region) {
    work.allocations.push_back({{region.span.base, region.span.size}, region.object, region.pinned});
  };

  std::size_t next = 0;  // the regions' chunks follow each other
  for (const Region& region : checkpoint->regions) {
    if (region.kind != MemoryKind::device) continue;
    const std::size_t first = next;
    bool is_on_gpu = true;
    for (; next < before.chunks.size() && before.chunks[next].base < region.span.end(); ++next)
      is_on_gpu = is_on_gpu && (before.prints[next] == 0 || (before.saved[next] && before.saved[next]->slab));
    if (!is_on_gpu && checkpoint->reached.contains(region.span.base))
      throw Skip({ProblemCode::no_room, "The GPU has no room for a copy of its memory.", ""});
    if (!is_on_gpu || !is_wanted(region)) continue;
    add(region);
    for (std::size_t i = first; i < next; ++i) {
      const SavedChunk* saved = before.prints[i] == 0 ? nullptr : before.saved[i].get();
      if (saved != nullptr) buffers.insert(saved->slab->span());
      work.pieces.push_back({{before.chunks[i].base, before.chunks[i].size},
                             saved != nullptr ? saved->address : 0,
                             before.prints[i],
                             checkpoint->after[i]});
    }
  }
  next = 0;
  for (const Region& region : exposed.regions) {
    const std::size_t first = std::exchange(next, next + (region.span.size + chunk_size - 1) / chunk_size);
    if (!is_wanted(region)) continue;
    add(region);
    buffers.insert(exposed.buffer->span());
    for (std::size_t i = first; i < next; ++i)
      work.pieces.push_back(
          {{exposed.chunks[i].base, exposed.chunks[i].size}, exposed.copies[i], 0, exposed.after[i], true});
  }
  return buffers;
}

}  // namespace warpgauge
