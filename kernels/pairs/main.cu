// warpgauge-kernels: runs each named rule's flawed kernel and its fixed twin, and checks that their results are equal.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "bench.cuh"

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "warpgauge-kernels: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

namespace {

struct Pair {
  const char* name;
  const char* job;
  Result (*run)(const Bench&);
};

#define WARPGAUGE_ENTRY(name, rule, job) {rule, job, name::run},
const Pair pairs[] = {
    {"healthy", "contiguous 8- and 16-byte global accesses", healthy::wide_global},
    {"healthy", "contiguous 8- and 16-byte shared accesses", healthy::wide_shared},
    {"healthy", "a padded and a swizzled tile", healthy::tiles},
    {"healthy", "one address a warp, and a spill on a cold path", healthy::one_address_and_cold_spill},
    WARPGAUGE_PAIRS(WARPGAUGE_ENTRY)};

constexpr size_t buffer_bytes = capacity * sizeof(float);

float* allocate() {
  float* buffer = nullptr;
  check(cudaMalloc(&buffer, buffer_bytes));
  return buffer;
}

// Filled from the host, so that a profile holds the pairs' kernels only.
Bench make_bench() {
  std::vector<float> values(capacity);
  unsigned state = 1;
  for (float& value : values) {
    state = state * 747796405u + 2891336453u;
    value = static_cast<float>(state >> 22) / 1024;
  }
  float* in = allocate();
  check(cudaMemcpy(in, values.data(), buffer_bytes, cudaMemcpyHostToDevice));
  int sms = 0;
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  return {in, allocate(), allocate(), sms};
}

std::vector<float> download(const float* buffer, int count) {
  std::vector<float> values(count);
  check(cudaMemcpy(values.data(), buffer, count * sizeof(float), cudaMemcpyDeviceToHost));
  return values;
}

bool agree(float a, float b, float tolerance) {
  return tolerance == 0 ? std::memcmp(&a, &b, sizeof a) == 0 : std::abs(a - b) <= tolerance * (1 + std::abs(b));
}

bool run(const Pair& pair, const Bench& bench) {
  // An element that either kernel leaves unwritten then fails the comparison.
  check(cudaMemset(bench.flawed, 0xff, buffer_bytes));
  check(cudaMemset(bench.fixed, 0xfe, buffer_bytes));
  const Result result = pair.run(bench);
  check(cudaGetLastError());
  const auto flawed = download(bench.flawed, result.count), fixed = download(bench.fixed, result.count);
  for (int i = 0; i < result.count; ++i) {
    if (agree(flawed[i], fixed[i], result.tolerance)) continue;
    std::printf("%s: results DIFFER at element %d: %.9g and %.9g\n", pair.name, i, flawed[i], fixed[i]);
    return false;
  }
  std::printf("%s: results are equal%s (%s)\n", pair.name, result.tolerance > 0 ? " but for rounding" : "", pair.job);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 1) {
    std::printf("Usage: warpgauge-kernels (all | NAME...)\n\n");
    for (const Pair& pair : pairs) std::printf("  %-28s%s\n", pair.name, pair.job);
    return 0;
  }
  std::vector<const Pair*> chosen;
  for (int i = 1; i < argc; ++i) {
    const size_t before = chosen.size();
    for (const Pair& pair : pairs) {
      if (std::strcmp(argv[i], "all") == 0 || std::strcmp(argv[i], pair.name) == 0) chosen.push_back(&pair);
    }
    if (chosen.size() > before) continue;
    std::fprintf(stderr, "warpgauge-kernels: no pair is named '%s'; run it without arguments for a list\n", argv[i]);
    return 2;
  }
  const Bench bench = make_bench();
  bool equal = true;
  for (const Pair* pair : chosen) equal = run(*pair, bench) && equal;
  return equal ? 0 : 1;
}
