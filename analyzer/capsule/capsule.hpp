#pragma once

// One launch as plain data: its code, its arguments, the memory that it can reach as that was before the launch, and
// what the launch wrote. docs/formats.md describes the file.

#include "capture/capture.hpp"

namespace warpgauge {

// The `size` bytes from `base` on.
struct ByteRange {
  std::uint64_t base = 0, size = 0;

  [[nodiscard]] std::uint64_t end() const { return base + size; }
  [[nodiscard]] bool holds(std::uint64_t address) const { return address - base < size; }
  bool operator==(const ByteRange&) const = default;
};

// What a launch takes, besides its cubin and its memory. All addresses are the program's.
struct SavedCall {
  struct Global {
    std::string name;
    ByteRange memory;
  };
  // The driver's number for a launch attribute, and the bytes of its value.
  struct Attribute {
    int id = 0;
    std::vector<std::uint8_t> value;
  };

  KernelShape shape;
  std::vector<std::uint8_t> arguments;
  std::vector<ByteRange> parameters;  // within `arguments`
  std::vector<Attribute> launch_attributes;
  std::vector<std::pair<int, int>> function_attributes;  // the driver's number, and the value
  std::vector<std::pair<int, std::uint64_t>> limits;     // of its context, such as the stack size; likewise
  std::vector<Global> globals;                           // of the kernel's module
};

struct Capsule : SavedCall {
  // A compressed part of the file. An empty one stands for zeros.
  using Frame = ByteRange;
  // At most `largest_piece` bytes of one allocation.
  struct Piece {
    ByteRange memory;
    Frame before;
    std::optional<Frame> after;  // if the launch changed it
  };
  static constexpr std::uint64_t largest_piece = std::uint64_t{2} << 20U;

  std::string tool_version, device, compute_capability;
  Strings command;  // of the program that it was lifted from

  std::string settings;  // Triton's
  Library library;
  Frame cubin;
  std::vector<ArgumentPointer> pointers;

  std::vector<ByteRange> allocations;  // sorted; without the globals
  std::vector<ByteRange> pinned;       // those of them that are host memory
  std::vector<Piece> pieces;
  Strings left_out;  // kinds of memory that a pointer led to, and that a capsule cannot hold

  std::map<std::string, Lines> sources;  // as they were then, since the point of a capsule is to edit them
  bool varies = false;                   // the kernel's result differs from run to run
};

}  // namespace warpgauge
