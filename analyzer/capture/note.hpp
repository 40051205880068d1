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
  passed_over,     // filters left out launches of a wanted kernel
  no_sass_text,
  not_sampled,  // another process of the program was sampling the GPU
};

// How far to trust a measurement. Code decides by `code`, so that the sentence can be reworded.
struct Note {
  NoteCode code = NoteCode::other;
  std::string sentence;

  [[nodiscard]] const std::string& text() const { return sentence; }
  bool operator==(const Note&) const = default;
};
using Notes = std::vector<Note>;

// Of notes or of problems.
template <class Item, class Code>
bool has_code(const std::vector<Item>& items, Code code) {
  return std::any_of(items.begin(), items.end(), [code](const Item& item) { return item.code == code; });
}

}  // namespace warpgauge
