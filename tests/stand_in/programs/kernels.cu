// The programs' kernels. On a GPU they run as written; the stand-in driver reads their cubin and acts them out.

using Word = unsigned long long;

__device__ Word calls;

// Its instructions grow with the value that it finds.
extern "C" __global__ void increment(Word* cell) {
  const Word seen = *cell;
#pragma unroll 1
  for (Word i = 0; i < (seen & 1023); ++i) __nanosleep(1);
  *cell = seen + 1;
}

extern "C" __global__ void count_call(Word* cell) { *cell = ++calls; }

extern "C" __global__ void through_table(Word** table) { ++**table; }

extern "C" __global__ void through_table_to_host(Word** table) { ++**table; }

extern "C" __global__ void add(Word* cell, Word amount) { *cell += amount; }

extern "C" __global__ void set_cell(Word* cell, Word value) { *cell = value; }

extern "C" __global__ void set_biased(Word biased, Word value) {
  *reinterpret_cast<Word*>(biased - (1ULL << 50)) = value;
}

// The host has put a pointer into the global.
extern "C" __global__ void through_global(Word* copy) { *copy = ++*reinterpret_cast<Word*>(calls); }

// The stand-in gives it another result in each process, as if it read something that cannot be copied.
extern "C" __global__ void read_pid(Word* cell) { *cell = 1; }

struct View {
  Word* cell;
  Word size;
};
extern "C" __global__ void through_structure(View view) { ++*view.cell; }

extern "C" __global__ void write_surface(Word* /*unused*/) { surf1Dwrite(1, 1, 0); }

// The stand-in plays a CPU thread that counts the signal and resets it before the launch ends.
extern "C" __global__ void ring(Word disguised) { *reinterpret_cast<volatile Word*>(~disguised) = 1; }
