// Every kernel of a module with a managed variable can reach that variable, so these need the runner.
#include "cells.cuh"

__managed__ Cell managed_cells[cell_count];
__device__ unsigned launches[cell_count];

__global__ void step_managed_global() {
  Cell& cell = managed_cells[thread_index()];
  cell = advanced({cell.rounds + launches[thread_index()]++, cell.value});
}

// In a process without the surface, it would do nothing, and change no memory either way.
__global__ void write_surface(cudaSurfaceObject_t surface) { surf1Dwrite(surf1Dread<int>(surface, 0) + 1, surface, 0); }

int main() {
  std::memcpy(managed_cells, initial_cells(20).data(), cell_bytes);
  for (int i = 0; i < 2; ++i) step_managed_global<<<blocks, block_size>>>();
  print_cells(managed_cells);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, 1, 0, cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface = 0;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  write_surface<<<1, 1>>>(surface);
  CHECK(cudaDeviceSynchronize());
}
