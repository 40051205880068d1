// As much of libcuda.so.1 as the command line asks before it starts a program.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

extern "C" int cuInit(unsigned /*flags*/) { return 0; }
// NOLINTEND(readability-identifier-naming)
