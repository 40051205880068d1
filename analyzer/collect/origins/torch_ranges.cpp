#include "collect/origins/torch_ranges.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>

namespace warpgauge {
namespace {

void take_place(Origin& origin, const Origin& from) {
  origin.function = from.function;
  origin.file = from.file;
  origin.line = from.line;
  origin.model = from.model;
  origin.module = from.module;
  origin.fused = from.fused;
}

// A node of the backward pass has the sequence number of the operator that made it, on another thread.
class ForwardLines {
 public:
  void note(std::uint64_t sequence, const Origin& origin) {
    const std::lock_guard lock(mutex_);
    auto& [noted, line] = lines_[sequence % most_remembered];
    noted = sequence;
    take_place(line, origin);
  }
  Origin find(std::uint64_t sequence) {
    const std::lock_guard lock(mutex_);
    const auto& [noted, line] = lines_[sequence % most_remembered];
    if (noted != sequence) has_missed = true;
    return noted == sequence ? line : Origin();
  }

  std::atomic<bool> has_missed{false};

 private:
  static constexpr std::uint64_t most_remembered = 1U << 17U;
  std::mutex mutex_;
  std::map<std::uint64_t, std::pair<std::uint64_t, Origin>> lines_;
};

ForwardLines& forward_lines() {
  static auto& lines = *new ForwardLines;
  return lines;
}

std::string field(const std::string& range, std::string_view label) {
  const std::size_t at = range.find(label);
  if (at == std::string::npos) return "";
  const std::size_t start = at + label.size();
  const std::size_t next = range.find(" = ", start);
  return range.substr(start, next == std::string::npos ? next : range.rfind(", ", next) - start);
}

// "[[2, 3], [], [3]]" becomes "2x3, 3". An optimiser's lists of tensors are cut off.
std::string compact(const std::string& sizes) {
  constexpr std::size_t most_tensors = 6;
  Strings tensors;
  for (const auto& part : split(replace_all(sizes, ", ", "x"), ']')) {
    const std::size_t start = part.rfind('[');
    if (start != std::string::npos && start + 1 < part.size()) tensors.push_back(part.substr(start + 1));
  }
  if (tensors.size() > most_tensors) {
    tensors.resize(most_tensors);
    tensors.emplace_back("...");
  }
  return join(tensors, ", ");
}

}  // namespace

bool TorchRanges::enter(const std::string& range, bool by_observer, const FindCaller& find_caller,
                        const TorchNesting* nesting) {
  Level level = levels_.empty() ? Level() : levels_.back();
  level.by_observer = by_observer;
  level.is_operator = find_caller && has_text(range, ", op_id = ");
  if (level.is_operator) {
    Origin& origin = level.origin;
    const std::string name = range.substr(0, std::min(range.find(", seq = "), range.find(", op_id = ")));
    const auto sequence = parse_number(field(range, ", seq = "));
    const bool of_autograd = has_text(name, "autograd::");
    const bool named = has_text(name, "::") && !of_autograd;
    if (!named && sequence && has_text(name, "Backward")) {
      origin = forward_lines().find(static_cast<std::uint64_t>(*sequence));
      origin.backward = name;
      level.has_caller = true;
    } else if (name == "torch::autograd::AccumulateGrad") {
      origin.backward = "AccumulateGrad";
    } else if (origin.operation.empty() && (named || name.starts_with("triton_"))) {
      origin.operation = named ? name : "torch.compile";
      origin.input_shapes = compact(field(range, ", sizes = "));
      if (!std::exchange(level.has_caller, true)) take_place(origin, find_caller(name).value_or(Origin()));
    }
    if (sequence && origin.backward.empty() && !of_autograd) {
      const Origin line = level.has_caller ? origin : find_caller(name).value_or(Origin());
      if (!line.file.empty()) forward_lines().note(static_cast<std::uint64_t>(*sequence), line);
    }
    if (nesting != nullptr && !hiding_ && by_observer && name.starts_with("aten::") &&
        !nesting->has_global_observers()) {
      hiding_ = Hiding{nesting, levels_.size(), nesting->next_sequence_number()};
      nesting->enable_observers(false);
    }
  }
  levels_.push_back(std::move(level));
  return !levels_.back().is_operator;
}

void TorchRanges::leave_hiding_operator(const Hiding& hiding) {
  hiding.nesting->enable_observers(true);
  if (const Origin& origin = levels_[hiding.level].origin; origin.backward.empty() && !origin.file.empty()) {
    const std::uint64_t end = hiding.nesting->next_sequence_number();
    for (std::uint64_t node = hiding.first_node; node < end; ++node) forward_lines().note(node, origin);
  }
  levels_.erase(levels_.begin() + static_cast<std::ptrdiff_t>(hiding.level));
}

bool TorchRanges::leave(bool by_observer) {
  // A hook of the program's may have left a range open inside the operator.
  if (hiding_ && (by_observer || hiding_->level + 1 == levels_.size())) {
    leave_hiding_operator(*hiding_);
    hiding_.reset();
    return false;
  }
  if (levels_.empty() || (by_observer && !levels_.back().by_observer)) return false;
  const bool was_operator = levels_.back().is_operator;
  levels_.pop_back();
  return !was_operator;
}

const Origin* TorchRanges::origin() const {
  return !levels_.empty() && levels_.back().has_caller ? &levels_.back().origin : nullptr;
}

bool TorchRanges::is_inside_observed_range() const {
  return std::any_of(levels_.begin(), levels_.end(), [](const Level& level) { return level.is_operator; });
}

bool TorchRanges::lacked_a_forward_pass() { return forward_lines().has_missed; }

}  // namespace warpgauge
