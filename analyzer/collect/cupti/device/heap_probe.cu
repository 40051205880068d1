// Apart from the other helpers, because loading a module that calls malloc can make the driver create the heap.

extern "C" __global__ void warpgauge_find_heap(void** address) {
  *address = malloc(16);
  free(*address);
}
