// Edits of kernels.cu's set_cell, for `warpgauge try -D EDIT=N`. The stand-in tells them by their globals' names.

using Word = unsigned long long;

#if EDIT == 0
extern "C" __global__ void set_cell(Word* cell, Word value) { atomicExch(cell, value); }
#elif EDIT == 1
__device__ int stand_in_off_by_one;
extern "C" __global__ void set_cell(Word* cell, Word value) { *cell = value + 1; }
#elif EDIT == 2
__device__ int stand_in_idle;
extern "C" __global__ void set_cell(Word*, Word) {}
#elif EDIT == 3
__device__ int stand_in_fault;
extern "C" __global__ void set_cell(Word*, Word value) { *reinterpret_cast<Word*>(value * 8) = value; }
#elif EDIT == 4
__device__ int stand_in_slow;
extern "C" __global__ void set_cell(Word*, Word) {
  for (int i = 0; i < 3000; ++i) __nanosleep(1000000);
}
#elif EDIT == 5
__device__ int stand_in_narrow;
extern "C" __global__ void set_cell(Word* cell, unsigned value) { *cell = value; }
#else
#error there is no such edit
#endif
