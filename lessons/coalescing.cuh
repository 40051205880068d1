#pragma once

// Records of `stride` floats lie one after another. Each thread wants the first field of its own.
__global__ void array_of_records(const float* records, float* out, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = records[i * stride];
}

// Each field has an array of its own. Each thread wants its entry in the last of them.
__global__ void record_of_arrays(const float* fields, float* out, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, records = gridDim.x * blockDim.x;
  out[i] = fields[(stride - 1) * records + i];
}
