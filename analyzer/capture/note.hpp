#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace warpgauge {

enum class NoteCode {
  other,
  shared_gpu,      // other processes were using the GPU
  result_differs,  // a replay did not write what the program's own launch or graph wrote
  passes_differ,   // a replay wrote memory that earlier replays had not
  cpu_writes,      // a CPU thread was writing memory that the kernel also writes
  prints,          // the kernel calls printf
  borrowed_range,  // the launch's NVTX range was pushed on another thread
  passed_over,     // filters skipped some launches of a selected kernel
  no_sass_text,
  not_sampled,     // another process of the program was sampling the GPU
  no_experiments,  // the runner could not take the launch
  no_addresses,    // the address probe could not take it
};

// A remark on how far a measurement can be trusted. Program logic must test `code`, so that the sentence can be
// reworded freely.
struct Note {
  NoteCode code = NoteCode::other;
  std::string sentence;

  [[nodiscard]] const std::string& text() const { return sentence; }
  bool operator==(const Note&) const = default;
};
using Notes = std::vector<Note>;

// Whether a list of notes or of problems has an item with this code.
template <class Item, class Code>
bool has_code(const std::vector<Item>& items, Code code) {
  return std::any_of(items.begin(), items.end(), [code](const Item& item) { return item.code == code; });
}

}  // namespace warpgauge
