#include "collect/snapshot/tensor_maps.hpp"

#include <array>

#include "collect/snapshot/reach.hpp"

namespace warpgauge {
namespace {

// A CUtensorMap. NVIDIA does not document its layout, which is taken from what cuTensorMapEncodeTiled writes on Hopper:
//   words 0 and 1    the tensor's address
//   word 2           bits 0 to 3 are 0 for a tiled map; 4 to 6 hold the rank less one, and 7 to 10 the element type
//   words 8 to 12    each dimension less one
//   bytes 55 to 59   each dimension of the tile less one
//   word 16          the bytes of a tile
using TensorMap = std::array<std::uint32_t, 32>;

// The tile's size is stored twice, which tells a descriptor of this layout from any other 128 bytes.
std::optional<TensorExtent> extent_of(const TensorMap& map) {
  constexpr std::array<std::uint64_t, 11> element_bytes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
  const std::uint32_t rank = (map[2] >> 4U & 7U) + 1;
  const std::uint32_t type = map[2] >> 7U & 15U;
  if ((map[2] & 15U) != 0 || rank > 5 || type >= element_bytes.size()) return std::nullopt;
  const auto* tile = reinterpret_cast<const std::uint8_t*>(map.data()) + 55;
  std::uint64_t tile_bytes = element_bytes.at(type);
  TensorExtent extent{tile_bytes, tile_bytes};
  for (std::uint32_t axis = 0; axis < rank; ++axis) {
    const std::uint64_t length = std::uint64_t{map.at(8 + axis)} + 1;
    const std::uint64_t step = tile[axis] + 1U;
    tile_bytes *= step;
    extent.bytes *= length;
    if (__builtin_mul_overflow(extent.tiled_bytes, (length + step - 1) / step * step, &extent.tiled_bytes))
      return std::nullopt;
  }
  return tile_bytes == map[16] ? std::optional(extent) : std::nullopt;
}

}  // namespace

void add_tensor_extents(std::vector<ArgumentPointer>& pointers, std::span<const Address> words,
                        const std::vector<Region>& regions, Device& device) {
  static_assert(pointer_step == sizeof(TensorMap::value_type));
  for (ArgumentPointer& pointer : pointers) {
    const std::span<const Address> from_here = words.subspan(pointer.offset / pointer_step);
    TensorMap map{};
    if (pointer.bytes == sizeof map && region_at(regions, from_here[0])->kind == MemoryKind::device) {
      device.read(from_here[0], {reinterpret_cast<char*>(map.data()), sizeof map});
    } else if (from_here.size() + 1 >= map.size()) {
      for (std::size_t i = 0; i + 1 < map.size(); ++i) map.at(i) = static_cast<std::uint32_t>(from_here[i]);
    }
    pointer.tensor = extent_of(map);
  }
}

}  // namespace warpgauge
