// generated FIRST COUNT: runs the programs that these seeds stand for, one after another. Each mixes kinds of memory,
// launches, graphs and threads, and the first seed also chooses how the process ends. It prints each cell's last value,
// and "saw N" for each launch of `increment`, by its own arithmetic.
//
// generated_late FIRST COUNT OPTION...: the same inside a block that begins after CUDA has started. It simply returns.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gpu.hpp"

#ifdef IN_A_LATE_BLOCK
#include <warpgauge.hpp>
#endif

namespace {

// Megabytes cost ThreadSanitizer most of its time, and show it no other race.
#ifdef __SANITIZE_THREAD__
constexpr Word most_words = 3000;
#else
constexpr Word most_words = 300000;
#endif

enum class Kind { plain, pool, managed, pinned };

struct Cell {
  Kind kind;
  CUdeviceptr base, address;
  Word value = 0;
  CUgraphExec graph = nullptr;
};

// One thread's part of a program.
class Worker {
 public:
  Worker(const Gpu& gpu, std::uint64_t seed, bool owns_the_global)
      : gpu_(gpu), random_(seed), owns_the_global_(owns_the_global) {}

  std::string run() {
    MUST(cuCtxPushCurrent(gpu_.context));
    if (below(2) == 0) MUST(cuStreamCreate(&stream_, CU_STREAM_DEFAULT));
    allocate();
    for (Word steps = 2 + below(6); steps > 0; --steps) step(cells_[below(cells_.size())]);
    while (!cells_.empty()) finish_last(below(3) == 0);
    CUcontext popped = nullptr;
    MUST(cuCtxPopCurrent(&popped));
    return output_;
  }

 private:
  Word below(Word limit) { return random_() % limit; }

  void step(Cell& cell) {
    const Word choice = below(16);
    if (choice < 6) {
      launch(gpu_.increment, cell.address, 1, stream_);
      expect(cell, 1);
    } else if (choice < 8) {
      const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, stream_, nullptr, 0};
      void* argument = &cell.address;
      MUST(cuLaunchKernelEx(&config, gpu_.increment, &argument, nullptr));
      expect(cell, 1);
    } else if (choice < 9 || (choice < 12 && cell.graph != nullptr)) {
      if (cell.graph == nullptr) cell.graph = two_increments(gpu_, cell.address);
      MUST(cuGraphLaunch(cell.graph, stream_));
      expect(cell, 2);
    } else if (choice < 11 && owns_the_global_) {
      launch(gpu_.count_call, cell.address, 1, stream_);
      output_ += "calls " + std::to_string(cell.value = read_cell(cell.address)) + "\n";
    } else if (choice < 13) {
      overwrite(cell);
    } else if (choice < 15 || cells_.size() == 1) {
      allocate();
    } else {
      finish_last(true);
    }
  }

  void expect(Cell& cell, int launches) {
    for (int i = 0; i < launches; ++i) output_ += "saw " + std::to_string(cell.value++) + "\n";
  }

  void overwrite(Cell& cell) {
    cell.value = 1 + below(500);
    MUST(cuMemcpyHtoD(cell.address, &cell.value, sizeof cell.value));
  }

  void allocate() {
    const Word words = 1 + below(below(4) == 0 ? most_words : 100);
    const auto kind = static_cast<Kind>(below(6) % 4);
    CUdeviceptr base = 0;
    if (kind == Kind::plain) MUST(cuMemAlloc(&base, words * sizeof(Word)));
    if (kind == Kind::pool) MUST(cuMemAllocAsync(&base, words * sizeof(Word), stream_));
    if (kind == Kind::managed) MUST(cuMemAllocManaged(&base, words * sizeof(Word), CU_MEM_ATTACH_GLOBAL));
    if (kind == Kind::pinned) MUST(cuMemAllocHost(reinterpret_cast<void**>(&base), words * sizeof(Word)));
    overwrite(cells_.emplace_back(Cell{kind, base, base + below(words) * sizeof(Word)}));
  }

  void finish_last(bool frees) {
    const Cell cell = cells_.back();
    cells_.pop_back();
    const Word found = read_cell(cell.address);
    output_ += (found == cell.value ? "result " : "WRONG ") + std::to_string(found) + "\n";
    if (!frees) return;
    MUST(cell.kind == Kind::pool     ? cuMemFreeAsync(cell.base, stream_)
         : cell.kind == Kind::pinned ? cuMemFreeHost(reinterpret_cast<void*>(cell.base))
                                     : cuMemFree(cell.base));
  }

  const Gpu& gpu_;
  std::mt19937_64 random_;
  bool owns_the_global_;
  CUstream stream_ = nullptr;
  std::vector<Cell> cells_;
  std::string output_;
};

void run_program(const Gpu& gpu, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::string> outputs(random() % 3 == 0 ? 3 : 1);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < outputs.size(); ++i)
      threads.emplace_back([&, i, own = random()] { outputs[i] = Worker(gpu, own, false).run(); });
    outputs[0] = Worker(gpu, random(), true).run();
  }
  for (const std::string& output : outputs) std::fputs(output.c_str(), stdout);
  std::fflush(stdout);
}

void run_programs(std::optional<Gpu> gpu, std::uint64_t first, std::uint64_t count) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    run_program(*gpu, seed);
    if (seed % 23 != 0) continue;
    MUST(cuDevicePrimaryCtxReset(0));
    gpu.emplace();
  }
}

}  // namespace

#ifdef IN_A_LATE_BLOCK
int main(int argc, char** argv) try {
  if (argc < 3) return 2;
  const Gpu gpu;
  const CUdeviceptr early = make_cell(0);
  warpgauge::Block block({argv + 3, argv + argc});
  launch(gpu.kernel("read_pid"), early);  // a graph does not show its module
  run_programs(gpu, std::stoull(argv[1]), std::stoull(argv[2]));
  std::fputs(block.end().render("json").c_str(), stderr);
} catch (const warpgauge::Failure& failure) {
  std::puts(failure.what());
  return 1;
}
#else
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  enum class Ending { returns, resets, forked_worker, terminated };
  const std::uint64_t first = std::stoull(argv[1]);
  const auto ending = static_cast<Ending>(first % 4);
  if (int status = 0; ending == Ending::forked_worker && fork() != 0) return wait(&status) < 0 || status != 0 ? 1 : 0;
  run_programs(Gpu(), first, std::stoull(argv[2]));
  if (ending == Ending::resets) MUST(cuDevicePrimaryCtxReset(0));
  if (ending == Ending::forked_worker) _exit(0);
  if (const pid_t self = getpid(); ending == Ending::terminated) {
    if (fork() == 0) _exit(kill(self, SIGTERM));
    sleep(30);
  }
}
#endif
