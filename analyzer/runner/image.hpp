#pragma once

#include <memory>

#include "capsule/capsule_file.hpp"

namespace warpgauge {

// A capsule's memory, laid out in one buffer on the host: first what is mapped, in whole pages, and then the globals.
struct Layout {
  struct Block {
    ByteRange memory;        // at the program's addresses
    std::size_t offset = 0;  // in the buffer
    std::string global;      // its name; empty for mapped memory
  };

  explicit Layout(const Capsule& capsule);
  // Nothing if the address is not the capsule's.
  [[nodiscard]] std::optional<std::size_t> offset_of(std::uint64_t address) const;

  std::vector<Block> blocks;
  std::size_t size = 0;
};

// The content of that memory at one moment. It starts as zeros, which take no room.
class Image {
 public:
  enum class Moment { before, after };
  explicit Image(const Layout& layout);
  Image(const Layout& layout, const CapsuleFile& file, Moment moment);

  [[nodiscard]] std::span<char> bytes() { return {bytes_.get(), size_}; }
  [[nodiscard]] std::string_view view(ByteRange range) const { return {bytes_.get() + range.base, range.size}; }
  [[nodiscard]] std::string_view view() const { return view({0, size_}); }
  void assign(const Image& other) { other.view().copy(bytes_.get(), size_); }

 private:
  std::unique_ptr<char, decltype(&std::free)> bytes_;
  std::size_t size_;
};

}  // namespace warpgauge
