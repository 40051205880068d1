// The collector's own kernels. Each block of the first three takes one piece of a chunk.

#include <cstdint>

namespace {

using Word = std::uint64_t;

struct Span {
  Word base, size;
};
struct Copy {
  Word to, from, size;
};

// Zeros add nothing, so that a chunk of zeros is known by its fingerprint alone.
__device__ Word mix(Word low, Word high, Word position) {
  Word h = (low ^ (position + 1) * 0x9E3779B97F4A7C15ULL) * 0xBF58476D1CE4E5B9ULL;
  h = (h ^ h >> 32) * 0xD6E8FEB86659FD93ULL;
  h = (h ^ h >> 29 ^ high) * 0x94D049BB133111EBULL;
  h = (h ^ h >> 32) * 0xD6E8FEB86659FD93ULL;
  return (low | high) != 0 ? h ^ h >> 31 : 0;
}

__device__ unsigned first_index() { return blockIdx.y * blockDim.x + threadIdx.x; }
__device__ unsigned index_step() { return gridDim.y * blockDim.x; }

}  // namespace

extern "C" __global__ void warpgauge_fingerprint(const Span* chunks, unsigned long long* prints) {
  const Span chunk = chunks[blockIdx.x];
  const Word vectors = chunk.base % 16 == 0 ? chunk.size / 16 : 0;
  Word sum = 0;
#pragma unroll 4
  for (Word i = first_index(); i < vectors; i += index_step()) {
    const ulonglong2 vector = reinterpret_cast<const ulonglong2*>(chunk.base)[i];
    sum += mix(vector.x, vector.y, i);
  }
  for (Word i = vectors * 16 + first_index(); i < chunk.size; i += index_step()) {
    sum += mix(reinterpret_cast<const unsigned char*>(chunk.base)[i], 0, i);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(prints + blockIdx.x, sum);
}

// `lowest` starts as all ones.
extern "C" __global__ void warpgauge_find_pointers(const Span* chunks, const Span* targets, unsigned target_count,
                                                   unsigned long long* lowest) {
  const Span chunk = chunks[blockIdx.x];
  const Word first = (chunk.base + 7) / 8 * 8;
  const Word end = chunk.base + chunk.size;
  const Word smallest = targets[0].base;
  const Word largest = targets[target_count - 1].base + targets[target_count - 1].size;
#pragma unroll 4
  for (Word at = first + 8ULL * first_index(); at + 8 <= end; at += 8ULL * index_step()) {
    const Word word = *reinterpret_cast<const Word*>(at);
    if (word < smallest || word >= largest) continue;
    unsigned low = 0;
    for (unsigned high = target_count; high - low > 1;) {
      const unsigned middle = (low + high) / 2;
      (targets[middle].base <= word ? low : high) = middle;
    }
    if (word - targets[low].base < targets[low].size && word < lowest[low]) atomicMin(lowest + low, word);
  }
}

extern "C" __global__ void warpgauge_copy(const Copy* copies) {
  const Copy copy = copies[blockIdx.x];
  const Word vectors = (copy.to | copy.from) % 16 == 0 ? copy.size / 16 : 0;
#pragma unroll 4
  for (Word i = first_index(); i < vectors; i += index_step()) {
    reinterpret_cast<uint4*>(copy.to)[i] = copy.from != 0 ? reinterpret_cast<const uint4*>(copy.from)[i] : uint4{};
  }
  for (Word i = vectors * 16 + first_index(); i < copy.size; i += index_step()) {
    reinterpret_cast<char*>(copy.to)[i] = copy.from != 0 ? reinterpret_cast<const char*>(copy.from)[i] : 0;
  }
}

// Keeps the stream busy while the host queues a timed launch, so that the time excludes the host's delay.
extern "C" __global__ void warpgauge_pause() {
  constexpr long long cycles = 60000;
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}
