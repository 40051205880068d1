// Jobs with one costly flaw and one harmless flaw, both of which show in the counters. Each job has a kernel with both,
// and two twins that fix one each. No address and no branch depends on loaded data.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int rows = 4096, columns = 8192, count = rows * columns;  // 128 MiB of floats
constexpr int side = 32, band = 8;                                  // a block of side x band threads moves a square tile
constexpr int fields = 9, cells = 32, rounds = fields, seeds = 1 << 20;

// The same small table in two layouts. Read by lane, a field takes 32 sectors, but they stay in L1.
struct Table {
  float by_lane[32][fields];
  float by_field[fields][32];
};

template <bool Scattered>
__device__ float read_field(const Table* table, int field) {
  const int lane = threadIdx.x % 32;
  if constexpr (Scattered) return table->by_lane[lane][field];  // harmless
  return table->by_field[field][lane];
}

// Diffusion along a row of cells. Unless `used` is a constant, the indices are computed and the cells are in local memory.
template <bool Scattered, int Unroll>
__device__ void lookup(const float* in, float* out, const Table* table, int used) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float seed = in[i];
  float cell[cells];
#pragma unroll
  for (int k = 0; k < cells; ++k) cell[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const float keep = read_field<Scattered>(table, round);
    float carry = seed;
    const auto mix = [&](float v) {
      for (int step = 0; step < 10; ++step) v = fmaf(v, keep, seed);
      return carry = fmaf(carry, 0.25f, v);
    };
#pragma unroll Unroll
    for (int k = 0; k < used; ++k) cell[k] = mix(cell[k]);  // costly
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < cells; ++k) sum += cell[k];
  out[i] = sum;
}

__global__ void lookup_both(const float* in, float* out, const Table* table, int used) {
  lookup<true, 8>(in, out, table, used);
}
__global__ void lookup_without_costly(const float* in, float* out, const Table* table) {
  lookup<true, cells>(in, out, table, cells);
}
__global__ void lookup_without_harmless(const float* in, float* out, const Table* table, int used) {
  lookup<false, 8>(in, out, table, used);
}

// A transpose. With a `Spacing` of 2 the tile uses every other bank, so its rows and its columns have 2-way conflicts.
template <bool Scattered, int Spacing>
__device__ void tile(const float* in, float* out) {
  __shared__ float stage[side][side + 1][Spacing];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int k = 0; k < side; k += band) {
    const float value = in[(top + y + k) * columns + left + x];
    stage[y + k][x][0] = value;  // harmless
  }
  __syncthreads();
  for (int k = 0; k < side; k += band) {
    // Scattered, a warp writes 2 floats to each of 16 rows of `out`. Otherwise it writes 32 to one.
    const int row = Scattered ? x / 16 + 2 * y + k / 16 * 16 : x, column = Scattered ? x % 16 * 2 + k / 8 % 2 : y + k;
    const float value = stage[row][column][0];        // harmless
    out[(left + column) * rows + top + row] = value;  // costly
  }
}

__global__ void tile_both(const float* in, float* out) { tile<true, 2>(in, out); }
__global__ void tile_without_costly(const float* in, float* out) { tile<false, 2>(in, out); }
__global__ void tile_without_harmless(const float* in, float* out) { tile<true, 1>(in, out); }

// Sorts each run of 32 x 32 interleaved samples by channel, with a gain for each channel. With a `Pitch` of 32, all of a
// channel's samples lie in one bank.
template <bool Scattered, int Pitch>
__device__ void stream(const float* in, float* out, const Table* table) {
  __shared__ float stage[side][Pitch];
  const int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * side * side + y * side + x;
  const float gain = read_field<Scattered>(table, 0);
  for (int k = 0; k < side; k += band) stage[y + k][x] = gain * in[first + k * side];
  __syncthreads();
  for (int k = 0; k < side; k += band) {
    const float value = stage[x][y + k];  // costly
    out[first + k * side] = value;
  }
}

__global__ void stream_both(const float* in, float* out, const Table* table) { stream<true, side>(in, out, table); }
__global__ void stream_without_costly(const float* in, float* out, const Table* table) {
  stream<true, side + 1>(in, out, table);
}
__global__ void stream_without_harmless(const float* in, float* out, const Table* table) {
  stream<false, side>(in, out, table);
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "harmless_flaws: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class Item>
Item* upload(const Item* items, size_t length) {
  Item* copy = nullptr;
  check(cudaMalloc(&copy, length * sizeof(Item)));
  check(cudaMemcpy(copy, items, length * sizeof(Item), cudaMemcpyHostToDevice));
  return copy;
}

// Runs a job's kernels, which each write `length` floats to `out`, and compares what they wrote bit for bit.
template <class... Launch>
bool agree(const char* job, float* out, int length, Launch... launches) {
  const size_t bytes = length * sizeof(float);
  int fill = 0xff;  // another for each kernel, so that an element left unwritten differs
  const auto result_of = [&](auto launch) {
    check(cudaMemset(out, fill--, bytes));
    launch();
    check(cudaGetLastError());
    std::vector<float> result(length);
    check(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
    return result;
  };
  const std::vector<float> results[] = {result_of(launches)...};
  bool equal = true;
  for (const auto& result : results) equal = equal && std::memcmp(result.data(), results[0].data(), bytes) == 0;
  std::printf("%s: results %s\n", job, equal ? "are equal" : "DIFFER");
  return equal;
}

int main() {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<float>(i % 1021) / 1024;
  Table entries;
  for (int lane = 0; lane < 32; ++lane) {
    for (int field = 0; field < fields; ++field)
      entries.by_lane[lane][field] = entries.by_field[field][lane] = 0.25f + (lane + 2 * field) / 128.f;
  }
  const float* in = upload(values.data(), count);
  const Table* table = upload(&entries, 1);
  float* out = nullptr;
  check(cudaMalloc(&out, count * sizeof(float)));

  const dim3 tiles(columns / side, rows / side), block(side, band);
  const int runs = count / (side * side);
  // clang-format off
  bool equal = agree("lookup", out, seeds,
                     [&] { lookup_both<<<seeds / 256, 256>>>(in, out, table, cells); },
                     [&] { lookup_without_costly<<<seeds / 256, 256>>>(in, out, table); },
                     [&] { lookup_without_harmless<<<seeds / 256, 256>>>(in, out, table, cells); });
  equal &= agree("tile", out, count,
                 [&] { tile_both<<<tiles, block>>>(in, out); },
                 [&] { tile_without_costly<<<tiles, block>>>(in, out); },
                 [&] { tile_without_harmless<<<tiles, block>>>(in, out); });
  equal &= agree("stream", out, count,
                 [&] { stream_both<<<runs, block>>>(in, out, table); },
                 [&] { stream_without_costly<<<runs, block>>>(in, out, table); },
                 [&] { stream_without_harmless<<<runs, block>>>(in, out, table); });
  // clang-format on
  return equal ? 0 : 1;
}
