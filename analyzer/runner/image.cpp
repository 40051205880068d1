#include "runner/image.hpp"

#include "base/host_memory.hpp"
#include "base/parallel.hpp"
#include "runner/mapped_memory.hpp"

namespace warpgauge {

Layout::Layout(const Capsule& capsule) {
  const auto add = [this](ByteRange memory, const std::string& global) {
    constexpr std::size_t alignment = 16;
    blocks.push_back({memory, size, global});
    size += (memory.size + alignment - 1) / alignment * alignment;
  };
  for (const ByteRange range : rounded_out(capsule.allocations, mapping_page)) add(range, "");
  for (const Capsule::Global& global : capsule.globals) add(global.memory, global.name);
}

// From the end, since a global can lie in a page that is mapped for an allocation.
std::optional<std::size_t> Layout::offset_of(std::uint64_t address) const {
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    if (block->memory.holds(address)) return block->offset + (address - block->memory.base);
  }
  return std::nullopt;
}

Image::Image(const Layout& layout) : bytes_(nullptr, std::free), size_(layout.size) {
  if (size_ < available_host_bytes()) bytes_.reset(static_cast<char*>(std::calloc(size_ + 1, 1)));
  if (!bytes_)
    throw MeasureError(
        concat("this machine has too little free memory for a copy of the capsule's ", size_ >> 20U, " MiB"));
}

Image::Image(const Layout& layout, const CapsuleFile& file, Moment moment) : Image(layout) {
  for_each_in_parallel(file.capsule.pieces.size(), [&](std::size_t i) {
    const Capsule::Piece& piece = file.capsule.pieces[i];
    const Capsule::Frame frame = moment == Moment::after ? piece.after.value_or(piece.before) : piece.before;
    const auto offset = layout.offset_of(piece.memory.base);
    if (frame.size > 0 && offset && piece.memory.size <= size_ - *offset)
      file.read(frame, bytes().subspan(*offset, piece.memory.size));
  });
}

}  // namespace warpgauge
