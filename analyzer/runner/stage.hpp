#pragma once

#include "runner/image.hpp"
#include "runner/mapped_memory.hpp"
#include "runner/measuring.hpp"

namespace warpgauge {

// Opens a GPU that can run the capsule. Call it before CUDA has started. Throws MeasureError or NeedsNewProcess.
std::unique_ptr<Gpu> open_gpu_for(const Capsule& capsule);

// Runs code on a capsule's memory.
class Stage {
 public:
  Stage(const CapsuleFile& file, const Layout& layout, Gpu& gpu);

  // Loads the variant anew, puts `start` into memory, launches, and waits. With `result`, it then reads memory back.
  // Throws KernelRefused, or DeviceError after a fault, from which CUDA does not recover.
  void run(const Variant& variant, const Image& start, Image* result);
  void measure(const message::MeasureVariants& command, const Image& start, Measuring& measuring);
  // Finds the globals that neither the program nor the launch has changed. A variant keeps its own values of those, as
  // when its author has edited a table of constants. Call it before `run`.
  void find_constant_globals(const Image& before, const Image& after);
  // Until the next run.
  void give_memory_back() { memory_.unmap(); }

  Strings lacking_globals;  // those that the program or the launch has changed, and that the last variant lacks
  std::function<void(message::RunnerEvent::Kind)> on_step = [](message::RunnerEvent::Kind) {};

 private:
  struct Loaded {
    std::unique_ptr<Module> module;
    std::vector<Address> addresses;  // of each block in this process; 0 for a global that the module lacks
  };

  [[nodiscard]] Loaded load(const Variant& variant) const;
  // Puts `start` into memory.
  KernelCall prepare(const Variant& variant, const Loaded& loaded, const Image& start);
  [[nodiscard]] bool is_used(std::size_t block, const Loaded& loaded) const;
  // A module's globals get new addresses here, so pointers to them are rewritten on the way in and out.
  enum class Way { to_runner, to_program };
  void relocate(std::span<char> bytes, const Loaded& loaded, Way way) const;
  void read_block(std::size_t index, const Loaded& loaded, std::span<char> to) const;

  const Capsule& capsule_;
  const Layout& layout_;
  Gpu& gpu_;
  std::string cubin_;
  MappedMemory memory_;
  std::vector<bool> is_constant_;  // for each block
};

}  // namespace warpgauge
