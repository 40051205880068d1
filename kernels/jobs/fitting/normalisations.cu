// Row-wise normalisations: softmax and layer norm.
#include "../job.cuh"

using namespace jobs;

namespace softmax {

constexpr int kRows = 32768;
constexpr int kColumns = 1024;
constexpr int kThreads = 256;

__global__ void shared_trees(const float* in, float* out, int columns) {
  __shared__ float tree[kThreads];
  const int t = threadIdx.x;
  in += blockIdx.x * columns;
  out += blockIdx.x * columns;

  float largest = -INFINITY;
  for (int i = t; i < columns; i += blockDim.x) {
    largest = fmaxf(largest, in[i]);  // flaw: few, narrow loads in flight
  }
  tree[t] = largest;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) tree[t] = fmaxf(tree[t], tree[t + step]);  // flaw: shared-memory tree
    __syncthreads();                                         // flaw: a barrier for each level of the tree
  }
  largest = tree[0];
  __syncthreads();

  float sum = 0.0f;
  for (int i = t; i < columns; i += blockDim.x) {
    sum += expf(in[i] - largest);  // flaw: reads the row again
  }
  tree[t] = sum;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) tree[t] += tree[t + step];  // flaw: shared-memory tree
    __syncthreads();                          // flaw: a barrier for each level of the tree
  }
  sum = tree[0];

  for (int i = t; i < columns; i += blockDim.x) {
    out[i] = expf(in[i] - largest) / sum;  // flaw: third read, second exponential and a division
  }
}

__device__ __forceinline__ float4 exp_below(float4 v, float largest) {
  return {__expf(v.x - largest), __expf(v.y - largest), __expf(v.z - largest), __expf(v.w - largest)};
}

// A warp keeps its row in registers.
__global__ void __launch_bounds__(128) tuned(const float4* __restrict__ in, float4* __restrict__ out) {
  constexpr int kLoads = kColumns / 128;
  const int first = (blockIdx.x * 4 + threadIdx.x / 32) * (kColumns / 4) + threadIdx.x % 32;
  float4 values[kLoads];
  float largest = -INFINITY;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    values[i] = in[first + i * 32];
    largest = fmaxf(largest, max_of(values[i]));
  }
  largest = warp_max(largest);
  float sum = 0.0f;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    values[i] = exp_below(values[i], largest);
    sum += sum_of(values[i]);
  }
  const float inverse = 1.0f / warp_sum(sum);
#pragma unroll
  for (int i = 0; i < kLoads; ++i) out[first + i * 32] = scale(values[i], inverse);
}

Outcome run() {
  const Buffer<float> in(kRows * kColumns, -4, 4);
  Versions<float> versions(kRows * kColumns);
  versions.run("shared_trees", [&](auto& out) { shared_trees<<<kRows, kThreads>>>(in.get(), out.get(), kColumns); });
  versions.run("tuned",
               [&](const Buffer<float>& out) { tuned<<<kRows / 4, 128>>>(in.as<float4>(), out.as<float4>()); });
  return versions.compare({0.0f, 1e-4f});
}
const Registration registration("softmax", run);

}  // namespace softmax

// Softmax over a vocabulary. The rows in progress exceed L2, so every pass over them costs DRAM traffic.
namespace long_softmax {

using softmax::exp_below;

constexpr int kRows = 256;
constexpr int kVectors = 131072 / 4;
constexpr int kThreads = 512;
constexpr int kLoads = 8;

// Calls use(index, value) for this thread's share of a row, with kLoads loads in flight.
template <bool kBackwards = false, typename Use>
__device__ __forceinline__ void sweep(const float4* row, Use use) {
  constexpr int kStep = kLoads * kThreads;
#pragma unroll 1
  for (int done = 0; done < kVectors; done += kStep) {
    const int first = (kBackwards ? kVectors - kStep - done : done) + threadIdx.x;
    float4 values[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) values[i] = row[first + i * kThreads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) use(first + i * kThreads, values[i]);
  }
}

__global__ void __launch_bounds__(kThreads, 2) stored_exponentials(const float4* __restrict__ in, float4* out) {
  in += blockIdx.x * kVectors;
  out += blockIdx.x * kVectors;
  float largest = -INFINITY;
#pragma unroll 8
  for (int i = threadIdx.x; i < kVectors; i += kThreads) {
    largest = fmaxf(largest, max_of(in[i]));  // flaw: a pass for the maximum alone
  }
  largest = block_max(largest);
  float sum = 0.0f;
#pragma unroll 8
  for (int i = threadIdx.x; i < kVectors; i += kThreads) {
    const float4 exponentials = exp_below(in[i], largest);  // flaw: reads the row from DRAM again
    out[i] = exponentials;                                  // flaw: writes an intermediate to DRAM
    sum += sum_of(exponentials);
  }
  const float inverse = 1.0f / block_sum(sum);
#pragma unroll 8
  for (int i = threadIdx.x; i < kVectors; i += kThreads) {
    out[i] = scale(out[i], inverse);  // flaw: reads the intermediate back from DRAM
  }
}

__global__ void __launch_bounds__(kThreads, 2) three_passes(const float4* __restrict__ in, float4* __restrict__ out) {
  in += blockIdx.x * kVectors;
  out += blockIdx.x * kVectors;
  float largest = -INFINITY;
#pragma unroll 8
  for (int i = threadIdx.x; i < kVectors; i += kThreads) {
    largest = fmaxf(largest, max_of(in[i]));  // flaw: a pass for the maximum alone
  }
  largest = block_max(largest);
  float sum = 0.0f;
#pragma unroll 8
  for (int i = threadIdx.x; i < kVectors; i += kThreads) {
    sum += sum_of(exp_below(in[i], largest));  // flaw: reads the row from DRAM again
  }
  const float inverse = 1.0f / block_sum(sum);
  sweep(in, [&](int i, float4 v) { out[i] = scale(exp_below(v, largest), inverse); });
}

// The sum is rescaled as the maximum grows, which saves a pass. The second pass starts at the end that is still in L2.
__global__ void __launch_bounds__(kThreads, 2) tuned(const float4* __restrict__ in, float4* __restrict__ out) {
  in += blockIdx.x * kVectors;
  out += blockIdx.x * kVectors;
  float seen = -INFINITY;
  float sum = 0.0f;
  sweep(in, [&](int, float4 v) {
    const float raised = fmaxf(seen, max_of(v));
    sum = sum * __expf(seen - raised) + sum_of(exp_below(v, raised));
    seen = raised;
  });
  const float largest = block_max(seen);
  const float inverse = 1.0f / block_sum(sum * __expf(seen - largest));
  sweep<true>(in, [&](int i, float4 v) { __stcs(out + i, scale(exp_below(v, largest), inverse)); });
}

Outcome run() {
  const Buffer<float> in(kRows * kVectors * 4, -4, 4);
  Versions<float> versions(kRows * kVectors * 4);
  versions.run("stored_exponentials", [&](const Buffer<float>& out) {
    stored_exponentials<<<kRows, kThreads>>>(in.as<float4>(), out.as<float4>());
  });
  versions.run("three_passes",
               [&](const Buffer<float>& out) { three_passes<<<kRows, kThreads>>>(in.as<float4>(), out.as<float4>()); });
  versions.run("tuned",
               [&](const Buffer<float>& out) { tuned<<<kRows, kThreads>>>(in.as<float4>(), out.as<float4>()); });
  return versions.compare({0.0f, 1e-4f});
}
const Registration registration("long_softmax", run);

}  // namespace long_softmax

namespace layernorm {

constexpr int kRows = 49152;
constexpr int kColumns = 768;
constexpr float kEpsilon = 1e-5f;

__global__ void thread_per_row(const float* in, const float* gain, const float* bias, float* out, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  in += row * columns;
  out += row * columns;
  float sum = 0.0f;
  for (int i = 0; i < columns; ++i) {
    sum += in[i];  // flaw: the lanes of a warp read different rows
  }
  const float mean = sum / columns;
  float squares = 0.0f;
  for (int i = 0; i < columns; ++i) {
    const float centred = in[i] - mean;  // flaw: the lanes of a warp read different rows
    squares += centred * centred;
  }
  const float inverse = rsqrtf(squares / columns + kEpsilon);
  for (int i = 0; i < columns; ++i) {
    out[i] = (in[i] - mean) * inverse * gain[i] + bias[i];  // flaw: the lanes read and write different rows
  }
}

__global__ void serial_statistics(const float* in, const float* gain, const float* bias, float* out, int columns) {
  extern __shared__ float row[];
  __shared__ float mean;
  __shared__ float inverse;
  in += blockIdx.x * columns;
  out += blockIdx.x * columns;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) row[i] = in[i];
  __syncthreads();
  if (threadIdx.x == 0) {
    float sum = 0.0f;
    for (int i = 0; i < columns; ++i) sum += row[i];  // flaw: one thread sums the row
    const float centre = sum / columns;
    float squares = 0.0f;
    for (int i = 0; i < columns; ++i) {
      squares += (row[i] - centre) * (row[i] - centre);  // flaw: one thread sums the row
    }
    mean = centre;
    inverse = rsqrtf(squares / columns + kEpsilon);
  }
  __syncthreads();  // flaw: the block waits for one thread
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[i] = (row[i] - mean) * inverse * gain[i] + bias[i];
}

// A warp keeps its row in registers.
__global__ void __launch_bounds__(128) tuned(const float4* __restrict__ in, const float4* __restrict__ gain,
                                             const float4* __restrict__ bias, float4* __restrict__ out) {
  constexpr int kLoads = kColumns / 128;
  const int lane = threadIdx.x % 32;
  const int first = (blockIdx.x * 4 + threadIdx.x / 32) * (kColumns / 4) + lane;
  float4 values[kLoads];
  float sum = 0.0f;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    values[i] = in[first + i * 32];
    sum += sum_of(values[i]);
  }
  const float mean = warp_sum(sum) * (1.0f / kColumns);
  float squares = 0.0f;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    values[i] = add(values[i], -mean);
    squares += dot(values[i], values[i]);
  }
  const float inverse = rsqrtf(warp_sum(squares) * (1.0f / kColumns) + kEpsilon);
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const float4 v = scale(values[i], inverse), g = gain[lane + i * 32], b = bias[lane + i * 32];
    out[first + i * 32] = {v.x * g.x + b.x, v.y * g.y + b.y, v.z * g.z + b.z, v.w * g.w + b.w};
  }
}

Outcome run() {
  const Buffer<float> in(kRows * kColumns, -1, 2), gain(kColumns, 0.5, 1.5), bias(kColumns, -1, 1);
  Versions<float> versions(kRows * kColumns);
  versions.run("thread_per_row", [&](auto& out) {
    thread_per_row<<<kRows / 128, 128>>>(in.get(), gain.get(), bias.get(), out.get(), kColumns);
  });
  versions.run("serial_statistics", [&](auto& out) {
    serial_statistics<<<kRows, 256, kColumns * sizeof(float)>>>(in.get(), gain.get(), bias.get(), out.get(), kColumns);
  });
  versions.run("tuned", [&](const Buffer<float>& out) {
    tuned<<<kRows / 4, 128>>>(in.as<float4>(), gain.as<float4>(), bias.as<float4>(), out.as<float4>());
  });
  return versions.compare({1e-4f, 1e-4f});
}
const Registration registration("layernorm", run);

}  // namespace layernorm
