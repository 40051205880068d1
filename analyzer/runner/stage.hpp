#pragma once

#include <functional>

#include "capsule/runner_protocol.hpp"
#include "collect/cupti/api/api.hpp"
#include "runner/image.hpp"

namespace warpgauge {

// The capsule's addresses are in use in this process. A new process has another layout, so it may succeed.
struct AddressesTaken : std::exception {};
// A variant cannot be loaded or launched. The GPU can still be used.
struct VariantRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A GPU on which a capsule's memory is mapped at its original addresses, so that the pointers in it still hold.
class Stage {
 public:
  // Call it before CUDA has started. Throws MeasureError, or AddressesTaken.
  Stage(const CapsuleFile& file, const Layout& layout);

  // Loads the variant anew, puts `start` into memory, launches, and waits. With `result`, it then reads memory back.
  // Throws VariantRefused, or DeviceError after a fault, from which CUDA does not recover.
  void run(const Variant& variant, const Image& start, Image* result);
  // Finds the globals that neither the program nor the launch has changed. A variant keeps its own values of those, as
  // when its author has edited a table of constants. Call it before `run`.
  void find_constant_globals(const Image& before, const Image& after);

  Strings lacking_globals;  // those that the program or the launch has changed, and that the last variant lacks
  std::function<void(RunnerEvent::Kind)> on_step = [](RunnerEvent::Kind) {};

 private:
  struct Loaded {
    CUfunction function = nullptr;
    std::vector<Address> addresses;  // of each block in this process; 0 for a global that the module lacks
  };

  void open_gpu();
  void map_memory();
  [[nodiscard]] Loaded load(const Variant& variant) const;
  // A module's globals get new addresses here, so pointers to them are rewritten on the way in and out.
  enum class Way { to_runner, to_program };
  void relocate(std::span<char> bytes, const Loaded& loaded, Way way) const;
  void launch(const Loaded& loaded, const KernelShape& shape) const;
  void read_block(std::size_t index, const Loaded& loaded, std::span<char> to) const;

  const Capsule& capsule_;
  const Layout& layout_;
  std::string cubin_;
  CUdevice device_ = 0;
  std::vector<ByteRange> reservations_;
  std::vector<bool> is_constant_;  // for each block
};

}  // namespace warpgauge
