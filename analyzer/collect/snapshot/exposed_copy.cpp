#include "collect/snapshot/exposed_copy.hpp"

#include <utility>

namespace warpgauge {

ExposedCopy::ExposedCopy(Device& device, std::vector<Region> to_copy) : regions(std::move(to_copy)) {
  std::uint64_t size = 0;
  for (const Region& region : regions) append_chunks(region.span, chunks);
  for (const Span chunk : chunks) copies.push_back(std::exchange(size, size + aligned_size(chunk.size)));
  if (chunks.empty()) return;
  // The runner needs as much again.
  if (2 * size < device.free_bytes()) buffer = std::make_unique<Buffer>(device, size);
  if (!buffer || !*buffer) {
    throw Skip({ProblemCode::no_room,
                concat("It can reach ", size >> 20U,
                       " MiB of managed, pinned or shared memory, and the GPU has no room for a copy."),
                use_application_replay});
  }
  std::vector<Copy> work;
  for (std::size_t i = 0; i < chunks.size(); ++i)
    work.push_back({copies[i] += buffer->span().base, chunks[i].base, chunks[i].size});
  device.copy(work);
}

}  // namespace warpgauge
