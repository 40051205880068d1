// Transposes through a shared-memory tile, which lets both the global loads and the global stores be contiguous.

#include "bench.cuh"

namespace {
constexpr int rows = 4096, columns = capacity / rows;
constexpr int side = 32, band = 8;  // a block of side x band threads moves a square tile
const dim3 grid(columns / side, rows / side), block(side, band);
}  // namespace

namespace shared_bank_conflicts {

// A column of this tile lies in a single bank, so a warp reads it one word at a time.
__global__ void transpose_naive(const float* in, float* out) {
  __shared__ float tile[side][side];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int k = 0; k < side; k += band) tile[y + k][x] = in[(top + y + k) * columns + left + x];
  __syncthreads();
  for (int k = 0; k < side; k += band) out[(left + y + k) * rows + top + x] = tile[x][y + k];
}

// One more word in each row moves every element of a column to another bank.
__global__ void transpose_padded(const float* in, float* out) {
  __shared__ float tile[side][side + 1];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int k = 0; k < side; k += band) tile[y + k][x] = in[(top + y + k) * columns + left + x];
  __syncthreads();
  for (int k = 0; k < side; k += band) out[(left + y + k) * rows + top + x] = tile[x][y + k];
}

Result run(const Bench& bench) {
  transpose_naive<<<grid, block>>>(bench.in, bench.flawed);
  transpose_padded<<<grid, block>>>(bench.in, bench.fixed);
  return {capacity};
}

}  // namespace shared_bank_conflicts

namespace healthy {

template <class Slot>
__device__ void through_tile(const float* in, float* out, Slot slot) {
  __shared__ float tile[side * (side + 1)];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int k = 0; k < side; k += band) tile[slot(y + k, x)] = in[(top + y + k) * columns + left + x];
  __syncthreads();
  for (int k = 0; k < side; k += band) out[(left + y + k) * rows + top + x] = tile[slot(x, y + k)];
}

// The hardware's conflict counter is not zero for either.
__global__ void padded_tile(const float* in, float* out) {
  through_tile(in, out, [](int row, int column) { return row * (side + 1) + column; });
}
__global__ void swizzled_tile(const float* in, float* out) {
  through_tile(in, out, [](int row, int column) { return row * side + (column ^ row); });
}

Result tiles(const Bench& bench) {
  padded_tile<<<grid, block>>>(bench.in, bench.flawed);
  swizzled_tile<<<grid, block>>>(bench.in, bench.fixed);
  return {capacity};
}

}  // namespace healthy
