// One launch of 10 to 20 ms: a matrix product with one thread for each result.

__global__ void naive_product(const float* a, const float* b, float* c, int side) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += a[row * side + k] * b[k * side + column];
  c[row * side + column] = sum;
}

int main() {
  constexpr int side = 3584;
  constexpr std::size_t count = std::size_t{side} * side;
  float* matrices = nullptr;
  cudaMalloc(&matrices, 3 * count * sizeof(float));
  cudaMemset(matrices, 0x3c, 3 * count * sizeof(float));
  naive_product<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(matrices, matrices + count, matrices + 2 * count, side);
  return cudaDeviceSynchronize();
}
