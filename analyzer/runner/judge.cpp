#include "runner/judge.hpp"

#include <cstring>

namespace warpgauge {

using Result = VariantOutcome::Result;

ResultJudge::ResultJudge(const CapsuleFile& file, const Layout& layout, Stage& stage, message::OpenCapsule setup)
    : capsule_(file.capsule),
      layout_(layout),
      stage_(stage),
      setup_(std::move(setup)),
      original_{"", capsule_.shape},
      arrays_(arrays_of(capsule_, layout, setup_)),
      before_(layout, file, Image::Moment::before),
      after_(layout, file, Image::Moment::after),
      got_(layout) {
  stage.find_constant_globals(before_, after_);
}

VariantOutcome ResultJudge::verify() {
  constexpr int most_runs = 5;
  constexpr std::uint64_t margin = 4;
  stage_.run(original_, before_, &got_);
  const Difference from_program = compare(arrays_, got_, after_, {});
  if (from_program.elements == 0) return {};
  Image again(layout_);
  for (int run = 1; run < most_runs; ++run) {
    stage_.run(original_, before_, &again);
    if (again.view() == after_.view()) return {Result::close};
    const Difference noise = compare(arrays_, got_, again, {});
    const bool in_same_arrays =
        std::includes(noise.arrays.begin(), noise.arrays.end(), from_program.arrays.begin(), from_program.arrays.end());
    if (in_same_arrays && from_program.elements <= margin * noise.elements) return {Result::close};
  }
  return from_program.outcome;
}

// A table of pointers is an input, and scrambling it would only make the kernel fault.
bool ResultJudge::holds_pointers(const Array& array) const {
  constexpr std::size_t bytes_looked_at = 4096;
  const std::string_view bytes = before_.view(array.bytes).substr(0, bytes_looked_at);
  for (std::size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (layout_.offset_of(word)) return true;
  }
  return false;
}

// Zeros, and ones where there were zeros: if the array is an input after all, those are the safest indices and lengths.
void ResultJudge::scramble(const Array& array) {
  const std::span<char> bytes = scrambled_->bytes().subspan(array.bytes.base, array.bytes.size);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    const std::size_t size = std::min(sizeof word, bytes.size() - at);
    std::memcpy(&word, &bytes[at], size);
    word = word == 0 ? 1 : 0;
    std::memcpy(&bytes[at], &word, size);
  }
}

void ResultJudge::find_outputs(const std::function<void(std::size_t)>& on_array) {
  constexpr std::size_t most_tried = 64;
  std::vector<std::size_t> only_written, also_read;
  scrambled_.emplace(layout_).assign(before_);
  for (std::size_t i = 0, tried = 0; i < arrays_.size() && tried < most_tried; ++i) {
    const ByteRange range = arrays_[i].bytes;
    if (!arrays_[i].is_allocated || contains(setup_.unsafe_arrays, i) || holds_pointers(arrays_[i])) continue;
    ++tried;
    on_array(i);
    scramble(arrays_[i]);
    stage_.run(original_, *scrambled_, &got_);
    const std::string_view start = scrambled_->view(range);
    const std::string_view end = got_.view(range);
    const std::string_view right = after_.view(range);
    if (end != start) {
      // Its old content did not matter if each byte is now right or untouched, and the rest of memory is right.
      bool was_read = got_.view({0, range.base}) != after_.view({0, range.base}) ||
                      got_.view().substr(range.end()) != after_.view().substr(range.end());
      for (std::size_t at = 0; at < end.size() && !was_read; ++at)
        was_read = end[at] != right[at] && end[at] != start[at];
      (was_read ? also_read : only_written).push_back(i);
    }
    before_.view(range).copy(&scrambled_->bytes()[range.base], range.size);
  }
  // Scrambling an array that the kernel reads gives it inputs that the program never would. That is the last resort.
  const bool changes_memory = before_.view() != after_.view();
  const auto& outputs = only_written.empty() && !changes_memory ? also_read : only_written;
  if (outputs.empty()) return scrambled_.reset();
  for (const std::size_t i : outputs) scramble(arrays_[i]);
  on_array(outputs.back());
  stage_.run(original_, *scrambled_, &after_scrambled_.emplace(layout_));
}

VariantOutcome ResultJudge::judge(const Variant& variant) {
  if (!scrambled_ && before_.view() == after_.view())
    return {Result::failed, "The capsule's launch changes no memory, so there is no result to compare."};
  const auto run = [&](const Image& start, const Image& expected) {
    stage_.run(variant, start, &got_);
    // Whatever the tolerance is.
    if (got_.view() == start.view() && start.view() != expected.view())
      return VariantOutcome{Result::differs, "It writes nothing."};
    return compare(arrays_, got_, expected, setup_.tolerance).outcome;
  };
  VariantOutcome outcome = run(before_, after_);
  if (outcome.result == Result::differs && !stage_.lacking_globals.empty())
    outcome.detail += concat(" It has no global of the name and size of '", join(stage_.lacking_globals, "', '"),
                             "', so it did not get the program's value.");
  if (outcome.result == Result::differs && capsule_.varies)
    outcome.detail += " The capsule's own code also differs from run to run; give --rtol or --atol.";
  if (outcome.result == Result::differs || !scrambled_) return outcome;
  VariantOutcome second = run(*scrambled_, *after_scrambled_);
  if (second.result != Result::differs) return second.result > outcome.result ? second : outcome;
  second.detail.insert(
      0, "It seems right only because its output held the result before the launch. With other content there: ");
  return second;
}

}  // namespace warpgauge
