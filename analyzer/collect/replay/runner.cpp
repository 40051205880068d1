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

void make_experiments(std::vector<RunnerJob> jobs, Runner& runner, Reporter& reporter) {
  message::ExperimentsDone question;
  for (const RunnerJob& job : jobs) question.sequences.push_back(job.work.steps.front().launch->sequence);
  auto planned = std::get<message::NextExperiments>(reporter.ask(question)).experiments;
  std::vector<RunnerJob*> wanted;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!planned.at(i).empty()) wanted.push_back(&jobs[i]);
    jobs[i].work.steps.front().experiments = std::move(planned[i]);
  }
  if (!wanted.empty()) runner.experiment(wanted);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!jobs[i].failure) continue;
    reporter.send(message::LaunchNote{
        question.sequences[i],
        {NoteCode::no_experiments,
         "Its causes could not be tested by experiments, which run in another process. " + jobs[i].failure->detail}});
  }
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
