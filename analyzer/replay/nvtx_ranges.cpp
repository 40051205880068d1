#include "replay/nvtx_ranges.hpp"

#include <algorithm>

namespace warpgauge {

void NvtxRanges::remember(const Range& range) {
  constexpr std::size_t most_remembered = 40;
  if (seen_.size() < most_remembered)
    seen_.insert(range.domain.empty() ? range.name : concat(range.domain, '@', range.name));
}

void NvtxRanges::push(std::thread::id thread, Range range) {
  const std::lock_guard lock(mutex_);
  remember(range);
  stacks_[thread].push_back(std::move(range));
}

void NvtxRanges::pop(std::thread::id thread, const std::string& domain) {
  const std::lock_guard lock(mutex_);
  Open& stack = stacks_[thread];
  const auto top =
      std::find_if(stack.rbegin(), stack.rend(), [&](const Range& range) { return range.domain == domain; });
  if (top != stack.rend()) stack.erase(std::next(top).base());
}

void NvtxRanges::start(std::uint64_t id, Range range) {
  const std::lock_guard lock(mutex_);
  remember(range);
  started_[id] = std::move(range);
}

void NvtxRanges::end(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  started_.erase(id);
}

NvtxRanges::Open NvtxRanges::around(std::thread::id thread, bool& borrowed) const {
  const std::lock_guard lock(mutex_);
  Open open;
  for (const auto& entry : started_) open.push_back(entry.second);
  const bool has_own = stacks_.contains(thread);
  borrowed = false;
  for (const auto& [owner, stack] : stacks_) {
    if (has_own && owner != thread) continue;
    append(open, stack);
    borrowed = borrowed || (!has_own && !stack.empty());
  }
  return open;
}

Strings NvtxRanges::names_seen() const {
  const std::lock_guard lock(mutex_);
  return {seen_.begin(), seen_.end()};
}

bool NvtxRanges::matches(const std::string& filter, const Open& open) {
  // A name may itself hold the characters that filters give a meaning.
  const auto named_whole = [&filter](const Range& range) { return range.name == filter || range.name + "/" == filter; };
  if (std::any_of(open.begin(), open.end(), named_whole)) return true;

  const std::size_t at = filter.find('@');
  const std::string domain = at == std::string::npos ? "" : filter.substr(0, at);
  const std::string path = replace_all(replace_all(filter.substr(at + 1), "[", ""), "]", "");
  for (const auto& nesting : split(path, ',')) {
    auto next = open.begin();
    for (const auto& name : split(nesting, '/')) {
      if (name.empty()) continue;
      next = std::find_if(next, open.end(), [&](const Range& range) {
        return (name == "*" || range.name == name) && (domain.empty() || range.domain == domain);
      });
      if (next == open.end()) return false;
      ++next;
    }
  }
  return true;
}

}  // namespace warpgauge
