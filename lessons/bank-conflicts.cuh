#pragma once

// One warp writes a column of a tile whose rows are `stride` floats long, and reads it back upside down.
__global__ void column(float* data, int stride) {
  __shared__ float tile[32 * 65];
  tile[threadIdx.x * stride] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[(31 - threadIdx.x) * stride];
}

// Rows of even length get one float of padding.
__global__ void padded_column(float* data, int stride) {
  __shared__ float tile[32 * 65];
  const int padded = stride | 1;
  tile[threadIdx.x * padded] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[(31 - threadIdx.x) * padded];
}
