// The extents that TMA descriptors give.

#include "collect/snapshot/tensor_maps.hpp"

#include <array>

#include "fakes/fake_device.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;
using namespace warpgauge::fakes;

TEST_CASE("A TMA descriptor among the arguments bounds its pointer, and other bytes do not") {
  FakeDevice gpu;
  const Address tensor = gpu.add_region({0});
  const std::uint32_t tile_bytes = GENERATE(64 * 64 * 2, 64 * 64);
  // 80 rows of 4096 16-bit elements, in tiles of 64 x 64.
  std::array<std::uint32_t, 32> map{static_cast<std::uint32_t>(tensor), static_cast<std::uint32_t>(tensor >> 32U),
                                    1U << 4U | 10U << 7U};
  map[8] = 4095;
  map[9] = 79;
  map[13] = 63U << 24U;
  map[14] = 63;
  map[16] = tile_bytes;
  std::vector<Address> words;
  for (std::size_t i = 0; i + 1 < map.size(); ++i) words.push_back(map.at(i) | Address{map.at(i + 1)} << 32U);
  std::vector<ArgumentPointer> pointers{{0, 0, 1U << 30U}};

  add_tensor_extents(pointers, words, gpu.regions(), gpu);
  const TensorExtent extent{std::uint64_t{80} * 4096 * 2, std::uint64_t{128} * 4096 * 2};
  CHECK(pointers[0].tensor == (tile_bytes == 64 * 64 * 2 ? std::optional(extent) : std::nullopt));

  words.pop_back();
  add_tensor_extents(pointers, words, gpu.regions(), gpu);
  CHECK(!pointers[0].tensor);
}
