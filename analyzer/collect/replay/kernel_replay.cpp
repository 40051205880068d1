#include "collect/replay/kernel_replay.hpp"

#include <utility>

#include "collect/snapshot/reach.hpp"

namespace warpgauge {
namespace {

// Each launch of a window takes about 2 MB of counter image.
constexpr std::size_t largest_window = 256;
// Inside a pass, each allocation is restored by a call of its own.
constexpr std::size_t most_pieces_in_a_pass = 2000;

void require_saved(const Kernel& kernel, const Checkpoint& checkpoint) {
  if (!kernel.hazard.empty()) throw Skip(cannot_replay(kernel.hazard));
  for (const Address global : std::span(kernel.roots).subspan(kernel.argument_words)) {
    const Region* region = region_at(checkpoint.regions, global);
    if (region != nullptr && region->kind == MemoryKind::device && global < region->span.end()) continue;
    throw Skip({ProblemCode::cannot_replay,
                "Its module was loaded before the first block, and had a global that was not saved.",
                "It is known now, so measure again."});
  }
}

}  // namespace

std::size_t KernelReplay::likely_window(const Request& request) {
  constexpr std::size_t usual_window = 32;
  if (!request.evict_l2 || !request.defer) return 1;
  return request.selection.count == 0 ? usual_window : std::min<std::size_t>(request.selection.count, usual_window);
}

template <class Step>
void KernelReplay::attempt(Step step) {
  try {
    step();
    return;
  } catch (const std::exception& error) {
    report_skipped(reporter_, std::exchange(current_, {}).kernel->record,
                   problem_from(error, "Saving its memory failed", use_application_replay));
  }
  if (window_.empty()) store_.trim();
}

void KernelReplay::before(std::shared_ptr<Kernel> kernel) {
  current_.kernel = std::move(kernel);
  reporter_.send(message::LaunchBegun{current_.kernel->record});
  attempt([this] {
    if (!current_.kernel->hazard.empty()) throw Skip(cannot_replay(current_.kernel->hazard));
    if (!budget_.allows(0)) throw Skip(budget_.problem("It could not be replayed"));
    await_earlier_work(hardware_.device, Seconds(request_.timeout_seconds));
    const auto spending = budget_.spend();
    Kernel& saved = *current_.kernel;
    current_.checkpoint = std::make_unique<Checkpoint>(hardware_.device, store_, saved.roots);
    saved.record.pointers =
        argument_pointers(current_.checkpoint->regions, std::span(saved.roots).first(saved.argument_words));
    await_earlier_work(hardware_.device, Seconds(request_.timeout_seconds));  // our copies, on a stream of our own
    launched_ = std::chrono::steady_clock::now();
  });
}

void KernelReplay::after(const std::string& launch_error) {
  if (!current_.kernel) return;
  attempt([&] {
    await_launch(hardware_.device, Seconds(request_.timeout_seconds), launch_error);
    current_.kernel_time = Seconds(std::chrono::steady_clock::now() - launched_).count();
    const auto spending = budget_.spend();
    if (current_.kernel->learn_from_launch()) require_saved(*current_.kernel, *current_.checkpoint);
    current_.checkpoint->close(hardware_.device);
  });
  if (!current_.kernel) return;

  // Without eviction, a launch that shares a pass would find its neighbour's data in the cache.
  const bool can_share =
      current_.checkpoint->self_contained && request_.evict_l2 &&
      (window_.empty() || current_.checkpoint->pieces_since(*window_.back().checkpoint) <= most_pieces_in_a_pass);
  if (!can_share) {
    std::vector<SavedLaunch> alone;
    alone.push_back(std::exchange(current_, {}));
    replay(std::move(alone), true);
    flush();
    return;
  }
  window_.push_back(std::exchange(current_, {}));
  // The first launch is never deferred, so that a program which selects one loses nothing by crashing.
  bool now = !request_.defer || (!replayed_any_ && !request_.defer_first) || window_.size() >= largest_window;
  try {
    now = now || store_.is_crowded();
  } catch (const DeviceError&) {
    now = true;
  }
  now ? replay(std::exchange(window_, {}), true) : reporter_.send(message::Progress{});
}

void KernelReplay::flush() {
  if (!window_.empty()) replay(std::exchange(window_, {}), false);
}

void KernelReplay::abandon(const Problem& reason) {
  for (const auto& launch : std::exchange(window_, {})) report_skipped(reporter_, launch.kernel->record, reason);
  store_.trim();
}

void KernelReplay::replay(std::vector<SavedLaunch> launches, bool just_closed) {
  replayed_any_ = true;
  replay_launches(hardware_, store_, request_, reporter_, budget_, launches, just_closed);
  for (auto& launch : launches) reporter_.send(message::LaunchDone{std::move(launch.kernel->record)});
  launches.clear();
  store_.trim();
}

}  // namespace warpgauge
