// scenarios NAME [ARGUMENT]: one way of using CUDA. It prints its results.

#include <malloc.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "gpu.hpp"
#include "load_plugin.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
void nvtxRangePushA(const char* /*name*/) {}
void nvtxRangePop() {}
#endif

namespace {

void show(CUdeviceptr cell) {
  std::printf("%llu\n", read_cell(cell));
  std::fflush(stdout);
}

// The launches find 10, 11 and so on.
CUdeviceptr count_up(const Gpu& gpu, int launches) {
  const CUdeviceptr cell = make_cell(10);
  for (int i = 0; i < launches; ++i) launch(gpu.increment, cell);
  show(cell);
  return cell;
}

// Launches ten times a second until the file exists, and then removes it.
void serves(const Gpu& gpu, const std::string& stop_file) {
  const CUdeviceptr cell = make_cell(10);
  for (int i = 0; i < 600 && !std::filesystem::exists(stop_file); ++i, usleep(100000)) launch(gpu.increment, cell);
  std::filesystem::remove(stop_file);
}

// The second launch gets a note, which is the first that the collector sends, and is replayed at exit.
void borrows_a_range(const Gpu& gpu) {
  nvtxRangePushA("step");
  count_up(gpu, 1);
  std::thread([&gpu] {
    MUST(cuCtxPushCurrent(gpu.context));
    count_up(gpu, 1);
  }).join();
  nvtxRangePop();
}

// Launches whose memory lies behind a table, in a global, and beyond every pointer; and one that repeats its result.
void to_lift(const Gpu& gpu) {
  const auto run = [&gpu](const char* name, Word first, Word second) {
    std::array<void*, 2> arguments{&first, &second};
    MUST(cuLaunchKernel(gpu.kernel(name), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr));
  };
  const CUdeviceptr cell = make_cell(40);
  const CUdeviceptr secret = make_cell(0x5EC2E75EC2E7);
  run("through_table", make_cell(cell), 0);
  for (int i = 0; i < 3; ++i) run("count_call", cell, 0);
  for (int i = 0; i < 2; ++i) run("set_cell", cell, 7);
  run("set_biased", secret + (Word{1} << 50U), 9);
  show(cell);
}

void frees_between(const Gpu& gpu) {
  MUST(cuMemFree(count_up(gpu, 2)));
  count_up(gpu, 2);
}

void allocations(const Gpu& gpu) {
  MUST(cuMemFree(count_up(gpu, 2)));
  CUdeviceptr managed = 0;
  MUST(cuMemAllocManaged(&managed, sizeof(Word), CU_MEM_ATTACH_GLOBAL));
  *reinterpret_cast<Word*>(managed) = 20;
  launch(gpu.increment, managed);
  show(managed);
  const CUdeviceptr cell = make_cell(0);
  for (int i = 0; i < 3; ++i) launch(gpu.count_call, cell);
  MUST(cuModuleUnload(gpu.module));
  show(cell);
}

// Pinned memory, reached through an argument, a table and a graph. The launches find 10 to 14.
void pinned(const Gpu& gpu) {
  const CUdeviceptr cell = make_pinned_cell(10);
  for (int i = 0; i < 2; ++i) launch(gpu.increment, cell);
  launch(gpu.kernel("through_table"), make_cell(cell));
  MUST(cuGraphLaunch(two_increments(gpu, cell), nullptr));
  show(cell);
  std::printf("%s\n", wait(nullptr) < 0 ? "no child" : "a child");
}

void pageable(const Gpu& gpu) {
  Word cell = 10;
  std::array<Word, 2> view{reinterpret_cast<Word>(&cell), 1};
  void* argument = view.data();
  MUST(cuLaunchKernel(gpu.kernel("through_structure"), 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
  std::printf("%llu\n", cell);
}

void pageable_in_a_table(const Gpu& gpu) {
  Word cell = 10;
  launch(gpu.kernel("through_table_to_host"), make_cell(reinterpret_cast<Word>(&cell)));
  std::printf("%llu\n", cell);
}

// GPUDirect RDMA prepares memory so for a network card.
void rdma(const Gpu& gpu) {
  const CUdeviceptr cell = make_cell(10);
  const unsigned on = 1;
  MUST(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, cell));
  launch(gpu.increment, cell);
  show(cell);
}

void graph(const Gpu& gpu) {
  const CUdeviceptr cell = count_up(gpu, 2);
  MUST(cuGraphLaunch(two_increments(gpu, cell), nullptr));
  show(cell);
}

void contexts(const Gpu& gpu) {
  count_up(gpu, 2);
  MUST(cuDevicePrimaryCtxReset(0));
  count_up(Gpu(), 2);
}

// Thread t's launches find 100 t, 100 t + 1 and so on, while the others allocate, free and capture.
void threads(const Gpu& gpu) {
  std::vector<Word> results(4);
  std::vector<std::thread> workers;
  workers.reserve(results.size());
  for (Word& own : results) {
    workers.emplace_back([&gpu, &own, first = 100 * (workers.size() + 1)] {
      MUST(cuCtxPushCurrent(gpu.context));
      const CUdeviceptr cell = make_cell(first);
      for (int i = 0; i < 3; ++i) {
        launch(gpu.increment, cell);
        MUST(cuMemFree(make_cell(1)));
      }
      MUST(cuGraphLaunch(two_increments(gpu, cell), nullptr));
      own = read_cell(cell);
    });
  }
  for (std::thread& worker : workers) worker.join();
  for (const Word result : results) std::printf("%llu\n", result);
}

// The child leaves through the exit handlers while its parent has a launch deferred.
void forks(const Gpu& gpu) {
  const CUdeviceptr cell = count_up(gpu, 2);
  if (fork() == 0) std::exit(0);
  int status = 0;
  wait(&status);
  std::printf("child %d\n", status);
  launch(gpu.increment, cell);
  show(cell);
}

void ends(const Gpu& gpu, const std::string& how) {
  const CUdeviceptr cell = count_up(gpu, 3);
  if (how == "with-_exit") _exit(0);
  if (how == "with-quick_exit") std::quick_exit(0);
  if (how == "abruptly") syscall(SYS_exit_group, 0);
  if (how.starts_with("idle-then-")) {
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
    if (how == "idle-then-exit") _exit(0);
    std::raise(how == "idle-then-kill" ? SIGKILL : SIGTERM);
  }
  if (how == "much-later") {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    syscall(SYS_exit_group, 0);
  }
  if (how.starts_with("after-"))
    return std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(how.substr(6))));
  // Another thread is still making calls.
  std::thread([context = gpu.context, cell] {
    MUST(cuCtxPushCurrent(context));
    for (Word value = 0; cuMemcpyDtoH(&value, cell, sizeof value) == CUDA_SUCCESS;) std::this_thread::yield();
  }).detach();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

// It waits to be interrupted, asleep, launching or in malloc. Its handler ends it as Python's does, without the exit
// handlers.
void waits(const Gpu& gpu, const std::string& how) {
  if (how == "with-a-handler") {
    std::signal(SIGINT, [](int signal) {
      [[maybe_unused]] const auto written = write(STDOUT_FILENO, "handled\n", 8);
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    });
  }
  std::vector<std::string> heap(how == "in-malloc" ? 2000 : 0, std::string(10000, ' '));
  for (std::size_t i = 0; i < heap.size(); i += 2) std::string().swap(heap[i]);
  const CUdeviceptr cell = count_up(gpu, 12);
  if (how == "for-itself") std::raise(SIGINT);
  for (int i = 0; i < 1000 && how == "launching"; ++i) launch(gpu.increment, cell);
  // Nearly all of this time is spent under malloc's locks. It ends when a signal handler has taken a while.
  for (bool goes_on = how == "in-malloc"; goes_on;) {
    const auto start = std::chrono::steady_clock::now();
    malloc_trim(0);
    goes_on = std::chrono::steady_clock::now() - start < std::chrono::milliseconds(500);
  }
  if (how != "for-itself") sleep(30);
  std::puts("went on");
  std::fflush(stdout);
}

// Prints how often SIGINT came, once it has and a moment has passed. It may leave its process group first.
void counts_signals(const Gpu& gpu, const std::string& group) {
  static std::atomic<int> received{0};
  std::signal(SIGINT, [](int) { ++received; });
  if (group == "own-group") setpgid(0, 0);
  count_up(gpu, 1);
  for (int i = 0; i < 3000 && received == 0; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  std::printf("%d signals\n", received.load());
}

// Its second launch has another shape in every run but the first.
void changes(const Gpu& gpu, const std::string& marker) {
  const CUdeviceptr cell = count_up(gpu, 1);
  launch(gpu.increment, cell, std::filesystem::exists(marker) ? 2 : 1);
  std::ofstream(marker) << "ran";
}

void lasts(const Gpu& gpu, int milliseconds) {
  count_up(gpu, 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  count_up(gpu, 1);
}

// One launch for each amount, each on a cell of its own.
void adds(const Gpu& gpu, const std::string& amounts) {
  CUfunction add = gpu.kernel("add");
  std::istringstream list(amounts);
  for (std::string item; std::getline(list, item, ',');) {
    CUdeviceptr cell = make_cell(0);
    Word amount = std::stoull(item);
    std::array<void*, 2> arguments{&cell, &amount};
    MUST(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr));
    show(cell);
  }
}

// The library launches `increment`, and the program `count_call`.
void calls_library(const Gpu& gpu, const std::string& path) {
  const auto call =
      reinterpret_cast<void (*)(CUfunction, CUdeviceptr)>(dlsym(load_plugin(path.c_str()), "launch_from_library"));
  const CUdeviceptr cell = std::getenv("PINNED_CELL") != nullptr ? make_pinned_cell(10) : make_cell(10);
  for (int i = 0; i < 2; ++i) {
    call(gpu.increment, cell);
    launch(gpu.count_call, make_cell(0));
  }
  show(cell);
}

// It uses the GPU, and then waits for a child that does too.
void spawns(const Gpu& gpu) {
  count_up(gpu, 1);
  if (fork() == 0) _exit(execl("/proc/self/exe", "scenarios", "launches", "2", nullptr));
  wait(nullptr);
}

// As Python's multiprocessing does it.
int fork_a_worker() {
  if (fork() == 0) {
    count_up(Gpu(), 3);
    _exit(0);
  }
  wait(nullptr);
  return 0;
}

// CUDA starts inside it.
int load_and_unload_plugin() { return dlclose(load_plugin("libplugin.so")); }

void loads_slowly(const Gpu& gpu) {
  count_up(gpu, 1);
  load_plugin("libslow_plugin.so");
}

// With STAND_IN_KERNEL_MS=100, the constructor makes its first call while the launch is being timed.
void loads_meanwhile(const Gpu& gpu) {
  const std::jthread loader([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    load_plugin("libslow_plugin.so");
  });
  const CUdeviceptr cell = make_cell(10);
  launch(gpu.increment, cell);
  sleep(5);  // so that the plugin prints first
  show(cell);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string argument = argc > 2 ? argv[2] : "";
  const std::map<std::string, std::function<void(const Gpu&)>> scenarios{
      {"launches", [&](const Gpu& gpu) { count_up(gpu, std::stoi(argument)); }},
      {"serves", [&](const Gpu& gpu) { serves(gpu, argument); }},
      {"allocations", allocations},
      {"frees-between", frees_between},
      {"to-lift", to_lift},
      {"borrows-a-range", borrows_a_range},
      {"graph", graph},
      {"surface", [](const Gpu& gpu) { launch(gpu.kernel("write_surface"), make_pinned_cell(0)); }},
      {"pageable", pageable},
      {"pageable-in-a-table", pageable_in_a_table},
      {"rdma", rdma},
      {"rings", [](const Gpu& gpu) { launch(gpu.kernel("ring"), ~make_pinned_cell(0)); }},
      {"pinned", pinned},
      {"contexts", contexts},
      {"threads", threads},
      {"forks", forks},
      {"lasts", [&](const Gpu& gpu) { lasts(gpu, std::stoi(argument)); }},
      {"adds", [&](const Gpu& gpu) { adds(gpu, argument); }},
      {"calls-library", [&](const Gpu& gpu) { calls_library(gpu, argument); }},
      {"spawns", spawns},
      {"loads-slowly", loads_slowly},
      {"loads-meanwhile", loads_meanwhile},
      {"ends", [&](const Gpu& gpu) { ends(gpu, argument); }},
      {"waits", [&](const Gpu& gpu) { waits(gpu, argument); }},
      {"counts-signals", [&](const Gpu& gpu) { counts_signals(gpu, argument); }},
      {"changes", [&](const Gpu& gpu) { changes(gpu, argument); }}};
  if (argc == 2 && std::string(argv[1]) == "plugin") return load_and_unload_plugin();
  if (argc == 2 && std::string(argv[1]) == "worker") return fork_a_worker();
  if (argc < 2 || !scenarios.contains(argv[1])) return 2;
  const auto run = [&] { scenarios.at(argv[1])(Gpu()); };
  argc > 3 && std::string(argv[3]) == "on-a-thread" ? std::thread(run).join() : run();
}
