#include "collect/replay/lifter.hpp"

#include <unistd.h>

#include <set>

#include "collect/replay/runner.hpp"
#include "collect/snapshot/reach.hpp"

namespace warpgauge {

static_assert(chunk_size <= Capsule::largest_piece);

void Lifter::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    Problem why = problem_from(error, "Saving its memory failed");
    if (why.remedy == use_application_replay) why.remedy.clear();  // that makes no capsule
    report_skipped(reporter_, std::exchange(now_, {}).kernel->record, why);
  }
}

void Lifter::before(std::shared_ptr<Kernel> kernel) {
  now_ = {std::move(kernel)};
  reporter_.send(message::LaunchBegun{now_.kernel->record});
  attempt([this] {
    if (now_.kernel->record.is_closed()) throw Skip(closed_code());
    if (!now_.kernel->hazard.empty()) throw Skip(cannot_replay(now_.kernel->hazard));
    await_earlier_work(device_, Seconds(request_.timeout_seconds));
    choose_memory();
    save_inputs();
  });
}

void Lifter::after(const std::string& launch_error) {
  if (!now_.kernel) return;
  attempt([&] {
    await_launch(device_, Seconds(request_.timeout_seconds), launch_error);
    save_results();
    reporter_.send(message::LaunchDone{std::exchange(now_, {}).kernel->record});
  });
}

// A word may only look like a pointer, so memory that a capsule cannot hold is left out, and is no reason to give up.
// If the kernel does use it, the runner's first run will tell.
void Lifter::choose_memory() {
  const Kernel& kernel = *now_.kernel;
  const std::vector<Region> regions = device_.regions();
  now_.capsule.pointers = argument_pointers(device_, regions, std::span(kernel.roots).first(kernel.argument_words));
  std::set<Address> reached;
  for (const Reached& one : find_reach(device_, regions, kernel.roots)) reached.insert(one.region.span.base);
  std::vector<Span> watched;
  for (const Region& region : regions) {
    const bool is_wanted = reached.contains(region.span.base);
    if (region.kind != MemoryKind::foreign && (is_wanted || request_.lifts_all_memory)) {
      now_.lifted.push_back(region);
      append_chunks(region.span, now_.chunks);
      now_.is_managed.resize(now_.chunks.size(), region.kind == MemoryKind::host_visible);
    } else if (region.kind == MemoryKind::device) {
      append_chunks(region.span, watched);
    } else if (is_wanted) {
      add_once(now_.capsule.left_out, region.description);
    }
  }
  for (const Span chunk : now_.chunks) now_.capsule.pieces.push_back({{chunk.base, chunk.size}});
  append(now_.chunks, watched);
}

void Lifter::save_inputs() {
  now_.writer.emplace(Path(request_.capsule_folder) / capsule_name(getpid(), now_.kernel->record.sequence));
  now_.prints = device_.fingerprint(now_.chunks);
  std::vector<std::size_t> not_zero;
  for (std::size_t i = 0; i < now_.capsule.pieces.size(); ++i) {
    if (now_.prints[i] != 0) not_zero.push_back(i);
  }
  const auto frames = store(not_zero);
  for (std::size_t i = 0; i < frames.size(); ++i) now_.capsule.pieces[not_zero[i]].before = frames[i];
}

void Lifter::save_results() {
  Capsule& capsule = now_.capsule;
  const std::vector<Fingerprint> prints = device_.fingerprint(now_.chunks);
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    if (prints[i] == now_.prints[i]) continue;
    if (i >= capsule.pieces.size()) {
      throw Skip(
          {ProblemCode::cannot_replay,
           concat("It wrote memory at 0x", hex_text(now_.chunks[i].base), ", into which none of its pointers leads."),
           "Give --all-memory."});
    }
    changed.push_back(i);
  }
  const auto frames = store(changed);
  for (std::size_t i = 0; i < frames.size(); ++i) capsule.pieces[changed[i]].after = frames[i];

  const Launch& record = now_.kernel->record;
  capsule.settings = record.settings;
  capsule.library = record.library;
  const std::shared_ptr<const Code> code = now_.kernel->describe(capsule);
  capsule.cubin = now_.writer->add(std::vector<std::string_view>{code->bytes}).front();
  std::set<Address> globals;
  for (const Capsule::Global& global : capsule.globals) globals.insert(global.memory.base);
  for (const Region& region : now_.lifted) {
    if (!globals.contains(region.span.base)) capsule.allocations.push_back({region.span.base, region.span.size});
    if (region.pinned) capsule.pinned.push_back(capsule.allocations.back());
  }
  now_.writer->describe(capsule);
}

// A few at a time, so that the program's host memory grows by little.
std::vector<Capsule::Frame> Lifter::store(const std::vector<std::size_t>& pieces) {
  constexpr std::size_t at_once = 64;
  Strings buffers(std::min(at_once, pieces.size()));
  std::vector<Capsule::Frame> frames;
  for (std::size_t first = 0; first < pieces.size(); first += at_once) {
    std::vector<Transfer> transfers;
    std::vector<std::string_view> parts;
    for (std::size_t i = first; i < std::min(first + at_once, pieces.size()); ++i) {
      const Span chunk = now_.chunks[pieces[i]];
      std::string& buffer = buffers[i - first];
      buffer.resize(chunk.size);
      now_.is_managed[pieces[i]] ? device_.read(chunk.base, buffer) : transfers.push_back({chunk.base, buffer});
      parts.emplace_back(buffer);
    }
    device_.read_all(transfers);
    append(frames, now_.writer->add(parts));
  }
  return frames;
}

}  // namespace warpgauge
