#pragma once

// `next` holds zeros. __ldcg skips L1, so every load goes to the same line of L2.
__global__ void chase_global(const int* next, int* out) {
  int at = 0;
#pragma unroll 1
  for (int round = 0; round < 2048; ++round) at = __ldcg(next + at);
  *out = at;
}

__global__ void chase_shared(const int* start, int* out) {
  __shared__ int next[32];
  next[threadIdx.x] = start[threadIdx.x];
  __syncthreads();
  int at = 0;
#pragma unroll 16
  for (int round = 0; round < 2048; ++round) at = next[at];
  *out = at;
}

// Each load's address is the result of the one before it.
template <int loads>
__global__ void one_by_one(const int* next, int* out) {
  int at = 0;
#pragma unroll 1
  for (int round = 0; round < 2048; ++round) {
#pragma unroll
    for (int i = 0; i < loads; ++i) at = __ldcg(next + at + i);
  }
  *out = at;
}

// All of a round's addresses are known at its start.
template <int loads>
__global__ void all_at_once(const int* next, int* out) {
  int at = 0;
#pragma unroll 1
  for (int round = 0; round < 2048; ++round) {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < loads; ++i) sum += __ldcg(next + at + i);
    at = sum;
  }
  *out = at;
}
