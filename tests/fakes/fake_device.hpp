#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "collect/device.hpp"

namespace warpgauge::fakes {

using Word = std::uint64_t;
using Bytes = std::vector<char>;
using Memory = std::map<Address, Bytes>;

// A GPU whose memory is byte vectors and whose kernels are lambdas. It fails the test on any broken contract.
class FakeDevice final : public Device {
 public:
  // What the program does.
  Address add_region(const std::vector<Word>& words, MemoryKind kind = MemoryKind::device,
                     const char* description = "");
  void free_region(Address base);
  std::uint64_t add_array(Word value, bool writable);
  [[nodiscard]] Word peek(Address address);
  void poke(Address address, Word value);
  void run_kernel(const std::function<void()>& body);
  // The program's regions and arrays.
  [[nodiscard]] Memory memory() const;

  // What a kernel does. A kernel's counter is the sum of the words that it loaded, so a missed restore shows.
  Word load(Address address);
  void store(Address address, Word value) { poke(address, value); }
  Word& texel(std::uint64_t array) { return arrays_.at(array).second; }

  // Counts a call of the fake hardware, and throws DeviceError if it is one that must fail.
  void step(const char* call);
  // Leaves room on the device for this many bytes of saved memory.
  void leave_room(std::uint64_t bytes);

  bool wait_idle(Seconds bound) override;
  [[nodiscard]] bool is_fully_tracked() const override { return !came_late; }
  std::vector<Region> regions() override;
  std::vector<OpaqueArray> arrays() override;
  std::uint64_t free_bytes() override;
  std::uint64_t free_host_bytes() override;
  Address allocate(std::uint64_t size) override;
  void release(Span span) noexcept override;
  std::vector<Fingerprint> fingerprint(std::span<const Span> chunks) override;
  std::vector<Address> find_pointers(std::span<const Span> chunks, std::span<const Span> targets) override;
  void copy(std::span<const Copy> copies) override;
  void read(Address from, std::span<char> to) override;
  void write(Address to, std::span<const char> from) override;
  void read_all(std::span<const Transfer> transfers) override {
    for (const Transfer& transfer : transfers) read(transfer.device, transfer.host);
  }
  void write_all(std::span<const Transfer> transfers) override {
    for (const Transfer& transfer : transfers) write(transfer.device, transfer.host);
  }
  void export_array(const OpaqueArray& array, Address to) override;
  void import_array(const OpaqueArray& array, Address from) override;
  void evict_l2() override;
  void start_timer() override { step("start_timer"); }
  void stop_timer() override { step("stop_timer"); }
  double read_timer() override;

  double kernel_nanoseconds = 5000;
  bool came_late = false;

  std::uint64_t device_room = std::uint64_t{64} << 30U;
  std::uint64_t host_room = std::uint64_t{64} << 30U;
  int fail_at = 0;         // counted from 1
  bool stay_down = false;  // every later call fails too, as after a kernel's fault
  std::function<bool()> busy = [] { return false; };
  std::function<void()> cpu_thread = [] {};  // runs at every call

  int calls = 0;
  std::string failed_call;
  int kernels_run = 0;
  int evictions = 0;
  int host_writes = 0;
  bool in_pass = false;
  std::vector<Word> loaded_in_pass;  // one a kernel
  Word loaded = 0;                   // by the latest kernel
  std::map<Address, std::uint64_t> buffers;

 private:
  Address next_address(std::uint64_t size);
  char* bytes_at(Address address, std::uint64_t size);

  Address top_ = 0x7F0000000000;
  Memory bytes_;  // a buffer grows only as far as it is used
  std::map<Address, Region> regions_;
  std::map<std::uint64_t, std::pair<OpaqueArray, Word>> arrays_;
};

}  // namespace warpgauge::fakes
