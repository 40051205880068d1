// Launches the lessons' kernels: one launch for each argument NAME=VALUE, in order, or several for a traced lesson.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <type_traits>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name)
#define nvtxRangePop()
#endif

#include "bank-conflicts.cuh"
#include "busy-is-not-useful.cuh"
#include "coalescing.cuh"
#include "divergence.cuh"
#include "gaps-and-overlap.cuh"
#include "latency-hiding.cuh"
#include "occupancy.cuh"
#include "overlap.cuh"
#include "pipes.cuh"
#include "register-pressure.cuh"
#include "roofline.cuh"
#include "scheduler.cuh"
#include "scoreboards.cuh"

namespace {

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "warpgauge-lessons: %s\n", message.c_str());
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

int sms() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

// A zeroed array. Launches that ask for the same slot and size share it.
template <class Item>
Item* array(int slot, std::size_t count) {
  static std::map<std::pair<int, std::size_t>, Item*> arrays;
  Item*& items = arrays[{slot, count}];
  if (items == nullptr) {
    check(cudaMalloc(&items, count * sizeof(Item)));
    check(cudaMemset(items, 0, count * sizeof(Item)));
  }
  return items;
}

// Calls `launch` with `value` as a compile-time constant.
template <int first, int last, int step = 1, class Launch>
void with_constant(int value, Launch launch) {
  if constexpr (first > last) {
    fail("no kernel was compiled for " + std::to_string(value));
  } else if (value == first) {
    launch(std::integral_constant<int, first>());
  } else {
    with_constant<first + step, last, step>(value, launch);
  }
}

constexpr int quads = 1 << 24;  // 256 MiB an array, so that L2 holds little of it
constexpr int streamed = quads / 2;
constexpr int tiles = 1 << 19;
constexpr int records = 1 << 22;
constexpr int terms = 4 * quads;
constexpr int most_threads = 1024;
constexpr int walk_steps = 256;
constexpr int blocks_per_sm = 120;  // whole waves for most numbers of resident blocks

template <class Item = float>
Item* results() {
  return array<Item>(0, std::size_t{256} * blocks_per_sm * sms());
}
template <class Item>
Item* path() {
  return array<Item>(1, std::size_t{walk_steps} * most_threads * sms());
}
float4* vector(int slot) { return array<float4>(slot, quads); }
half* matrices(int slot) { return reinterpret_cast<half*>(vector(slot)); }
float* table() { return array<float>(1, std::size_t{records} * 64); }
float* addends() { return reinterpret_cast<float*>(vector(1)); }
float* sums() { return array<float>(0, terms / 256); }
float* few() { return array<float>(1, 256 * 256); }
int* line(int slot) { return array<int>(slot, 32); }

void launch_tiled(int threads, int kib) {
  check(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared));
  tiled<<<blocks_per_sm * sms(), threads, kib * 1024>>>(results());
}

void fill_sms(void (*kernel)(const int*, float*, float)) {
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, 256, 0));
  const int blocks = resident * sms();
  kernel<<<blocks, 256>>>(array<int>(1, std::size_t{256} * blocks), results(), 0.5f);
}

// Each block asks for over half of an SM's shared memory, so that no second one fits.
void one_block_at_a_time(void (*kernel)(const float4*, float4*, float)) {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  bytes = bytes / 2 + 1024;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  kernel<<<streamed / most_threads, most_threads, bytes>>>(vector(1), vector(2), 0.5f);
}

cudaStream_t stream(int slot) {
  static cudaStream_t streams[2] = {};
  if (streams[slot] == nullptr) check(cudaStreamCreate(&streams[slot]));
  return streams[slot];
}

struct Entry {
  int least, most;
  void (*launch)(int value);
  bool traced = false;
};

// clang-format off
const std::map<std::string, Entry> entries{
    {"saxpy", {1, 1, [](int) { saxpy<<<quads / 256, 256>>>(2, vector(1), vector(2)); }}},
    {"horner", {1, 2048, [](int n) { horner<<<quads / 256, 256>>>(2, vector(1), vector(2), n); }}},
    {"tile_product", {1, 2048, [](int n) { tile_product<<<tiles / 8, 256>>>(matrices(1), matrices(2), matrices(3), n); }}},
    {"small_blocks", {2, 48, [](int kib) { launch_tiled(128, kib); }}},
    {"large_blocks", {2, 48, [](int kib) { launch_tiled(512, kib); }}},
    {"lone_walk", {1, 1, [](int) { walk<<<1, 32>>>(path<int>(), results<int>()); }}},
    {"walk", {1, 32, [](int warps) { walk<<<sms(), 32 * warps>>>(path<int>(), results<int>()); }}},
    {"walk_wide", {1, 32, [](int warps) { walk_wide<<<sms(), 32 * warps>>>(path<int4>(), results<int>()); }}},
    {"one_chain", {1, 8, [](int warps) { one_chain<<<sms(), 128 * warps>>>(results(), 0.5f); }}},
    {"two_chains", {1, 8, [](int warps) { two_chains<<<sms(), 128 * warps>>>(results(), 0.5f); }}},
    {"two_pipes", {0, 16, [](int value) {
       with_constant<0, 16>(value, [](auto n) { two_pipes<n.value><<<sms(), most_threads>>>(results(), 0.5f); });
     }}},
    {"three_pipes", {10, 10, [](int) { three_pipes<<<sms(), most_threads>>>(results(), 0.5f); }}},
    {"lone_load", {2, 2, [](int) { load_then_work<2><<<1, 32>>>(results<int>(), array<float>(2, 32), 0.5f); }}},
    {"shallow", {2, 2, [](int) { fill_sms(load_then_work<2>); }}},
    {"deep", {64, 64, [](int) { fill_sms(load_then_work<64>); }}},
    {"straight", {1, most_threads, [](int threads) { straight<<<1, threads>>>(few(), 1); }}},
    {"by_thread", {1, most_threads, [](int threads) { by_thread<<<1, threads>>>(few(), 1); }}},
    {"by_warp", {1, most_threads, [](int threads) { by_warp<<<1, threads>>>(few(), 1); }}},
    {"chase_global", {1, 1, [](int) { chase_global<<<1, 32>>>(line(1), line(2)); }}},
    {"chase_shared", {1, 1, [](int) { chase_shared<<<1, 32>>>(line(1), line(2)); }}},
    {"one_by_one", {1, 8, [](int value) {
       with_constant<1, 8>(value, [](auto n) { one_by_one<n.value><<<1, 32>>>(line(1), line(2)); });
     }}},
    {"all_at_once", {1, 8, [](int value) {
       with_constant<1, 8>(value, [](auto n) { all_at_once<n.value><<<1, 32>>>(line(1), line(2)); });
     }}},
    {"array_of_records", {1, 64, [](int n) { array_of_records<<<records / 256, 256>>>(table(), array<float>(0, records), n); }}},
    {"record_of_arrays", {1, 64, [](int n) { record_of_arrays<<<records / 256, 256>>>(table(), array<float>(0, records), n); }}},
    {"column", {1, 64, [](int stride) { column<<<16 * sms(), 32>>>(results(), stride); }}},
    {"padded_column", {1, 64, [](int stride) { padded_column<<<16 * sms(), 32>>>(results(), stride); }}},
    {"hold_all", {16, 160, [](int value) {
       with_constant<16, 160, 16>(value, [](auto n) { hold_all<n.value><<<blocks_per_sm * sms(), 256>>>(few(), results()); });
     }}},
    {"hold_capped", {16, 160, [](int value) {
       with_constant<16, 160, 16>(value, [](auto n) { hold_capped<n.value><<<4 * sms(), 256>>>(few(), results()); });
     }}},
    {"load_late", {16, 160, [](int live) { load_late<<<blocks_per_sm * sms(), 256>>>(few(), results(), live); }}},
    {"sum_by_remainder", {1, 1, [](int) { sum_by_remainder<<<terms / 256, 256>>>(addends(), sums()); }}},
    {"sum_by_halves", {1, 1, [](int) { sum_by_halves<<<terms / 256, 256>>>(addends(), sums()); }}},
    {"sum_several", {1, 16, [](int value) {
       with_constant<1, 16>(value, [](auto n) { sum_several<n.value><<<terms / 256 / n.value, 256>>>(addends(), sums()); });
     }}},
    {"sum_at_the_floor", {32, 32, [](int) { sum_at_the_floor<<<terms / 256 / 32, 256>>>(vector(1), sums()); }}},
    {"load_work_store", {16, 384, [](int value) {
       with_constant<16, 384, 16>(value, [](auto n) { load_work_store<n.value><<<streamed / 256, 256>>>(vector(1), vector(2), 0.5f); });
     }}},
    {"one_block_at_a_time", {80, 80, [](int) { one_block_at_a_time(load_work_store<80>); }}},
    {"wait_each_round", {250, 4000, wait_each_round, true}},
    {"wait_once", {250, 4000, wait_once, true}},
    {"two_streams", {250, 4000, [](int other) { two_streams(other, stream(0), stream(1)); }, true}},
};
// clang-format on

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) fail("give NAME=VALUE for each launch; 'warpgauge lesson' does that for you");
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const std::size_t equals = word.find('=');
    const auto entry = entries.find(word.substr(0, equals));
    if (equals == std::string::npos || entry == entries.end()) fail("unknown launch '" + word + "'");
    const auto [least, most, launch, traced] = entry->second;
    char* end = nullptr;
    const long value = std::strtol(argv[i] + equals + 1, &end, 10);
    if (*end != '\0' || value < least || value > most)
      fail("'" + word + "' needs a value from " + std::to_string(least) + " to " + std::to_string(most));
    if (traced && i == 1) launch(least);  // the first launches of a traced program take milliseconds
    nvtxRangePushA(argv[i]);
    launch(static_cast<int>(value));
    nvtxRangePop();
    check(cudaGetLastError());
  }
  check(cudaDeviceSynchronize());
}
