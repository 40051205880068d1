// Kernels for test_edits.py, which changes their machine code.

__constant__ float table[128];

extern "C" __global__ void stream(const float* in, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = in[i];
#pragma unroll
  for (int step = 0; step < 64; ++step) value = value * value + 0.25F;
  out[i] = value;
}

extern "C" __global__ void gather(const int* indices, const float* in, float* out) {
  out[threadIdx.x] = in[indices[threadIdx.x]];
}

extern "C" __global__ void look_up(float* out, int steps) {
  __shared__ float tile[2048];
  float sum = table[threadIdx.x + 3];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    tile[threadIdx.x * 2 + step] = sum;
    __syncthreads();
    sum += tile[threadIdx.x * 32 + step - 4];
  }
  out[threadIdx.x] = sum;
}

extern "C" __global__ void ordered(float* sums, int* largest) {
  atomicAdd(sums + threadIdx.x, 1.0F);
  __threadfence();
  atomicMax(largest + threadIdx.x, 3);
  __threadfence();
}
