#include "collect/selection/nvtx_ranges.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace warpgauge {

void NvtxRanges::use_clock_that_reads(std::uint64_t now) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t shift = use_host_clock_that_reads(now);
  for (auto& [thread, stack] : stacks_) {
    for (Entered& entered : stack) entered.start += shift;
  }
  for (auto& [id, alone] : started_) alone.front().start += shift;
}

NvtxRanges::Entered NvtxRanges::enter(Range range) {
  constexpr std::size_t most_remembered = 40;
  if (seen_.size() < most_remembered)
    seen_.insert(range.domain.empty() ? range.name : concat(range.domain, '@', range.name));
  ++version_;
  return {std::move(range), this_thread_number(), overhead::mark()};
}

void NvtxRanges::report(Stack::const_iterator outermost, Stack::const_iterator range) const {
  if (!receiver_) return;
  Visit visit{{}, range->thread, range->start};
  for (auto entered = outermost; entered <= range; ++entered) visit.path.push_back(entered->range);
  receiver_(visit);
}

void NvtxRanges::report_visits_to(std::function<void(const Visit&)> receiver) {
  const std::lock_guard lock(mutex_);
  for (const auto& [thread, stack] : stacks_) {
    for (auto range = stack.begin(); range != stack.end(); ++range) report(stack.begin(), range);
  }
  for (const auto& [id, alone] : started_) report(alone.begin(), alone.begin());
  receiver_ = std::move(receiver);
}

void NvtxRanges::push(std::thread::id thread, Range range) {
  const std::lock_guard lock(mutex_);
  stacks_[thread].push_back(enter(std::move(range)));
}

void NvtxRanges::pop(std::thread::id thread, const std::string& domain) {
  const std::lock_guard lock(mutex_);
  Stack& stack = stacks_[thread];
  const auto top = std::find_if(stack.rbegin(), stack.rend(),
                                [&](const Entered& entered) { return entered.range.domain == domain; });
  if (top == stack.rend()) return;
  report(stack.begin(), std::next(top).base());
  stack.erase(std::next(top).base());
  ++version_;
}

void NvtxRanges::start(std::uint64_t id, Range range) {
  const std::lock_guard lock(mutex_);
  started_[id] = {enter(std::move(range))};
}

void NvtxRanges::end(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  if (const auto ended = started_.extract(id)) report(ended.mapped().begin(), ended.mapped().begin());
  ++version_;
}

NvtxRanges::Around NvtxRanges::around(std::thread::id thread, Role role) const {
  const std::lock_guard lock(mutex_);
  Around found;
  const auto add = [&found](const Stack& stack) {
    for (const Entered& entered : stack) found.open.push_back(entered.range);
  };
  for (const auto& entry : started_) add(entry.second);
  const auto own = stacks_.find(thread);
  const bool serves = own == stacks_.end() || role == Role::autograd || (role == Role::worker && own->second.empty());
  for (const auto& [owner, stack] : stacks_) {
    if (!serves || owner == thread || stack.empty()) continue;
    add(stack);
    found.borrowed = true;
  }
  if (own != stacks_.end()) add(own->second);
  return found;
}

NvtxRanges::Around NvtxRanges::around_this_thread() const {
  thread_local const Role role = [] {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    if (std::string_view(name.data()).starts_with("pt_autograd")) return Role::autograd;
    return static_cast<pid_t>(this_thread_number()) == getpid() ? Role::main : Role::worker;
  }();
  return around(std::this_thread::get_id(), role);
}

Strings NvtxRanges::names_seen() const {
  const std::lock_guard lock(mutex_);
  return {seen_.begin(), seen_.end()};
}

}  // namespace warpgauge
