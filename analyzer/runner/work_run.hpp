#pragma once

#include "runner/link.hpp"
#include "runner/measuring.hpp"

namespace warpgauge {

// The program's cubins, by their identity. Each is loaded when it is first used, and stays so.
struct Cubins {
  std::map<std::string, std::string> bytes;
  std::map<std::string, Module> loaded;
};

// The buffers in which the program keeps its copies.
class OpenBuffers {
 public:
  OpenBuffers(CudaDevice& device, const std::vector<message::MeasureWork::Buffer>& buffers);
  OpenBuffers(const OpenBuffers&) = delete;
  OpenBuffers& operator=(const OpenBuffers&) = delete;
  ~OpenBuffers();

  [[nodiscard]] Address here(Address in_program) const;

 private:
  CudaDevice& device_;
  std::map<Address, Address> here_;  // by their address in the program
};

// A module's globals get new addresses here. The memory at their old ones is mapped too, for the pointers that lead
// there, and the two are brought in step around each launch.
struct LoadedKernel {
  KernelCall call;
  std::vector<Span> globals{};
  std::vector<Span> chunks{};  // of those
  std::vector<Copy> copies{};  // into each chunk
};

// A kernel has faulted or hung. No call to the driver can be trusted to return now, so the process must end without
// unloading anything.
struct KernelBroke : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Runs one work of a program's, whose memory has been mapped.
class WorkRun {
 public:
  WorkRun(const SavedWork& saved, CudaDevice& on, const OpenBuffers& buffers);

  // Both throw KernelRefused.
  void load(Gpu& gpu, Cubins& cubins);
  [[nodiscard]] LoadedKernel kernel_in(const Module& module, const SavedCall& saved) const;
  // It may differ from the program's result where others may have written, and where it differs from run to run.
  VariantOutcome verify(ParentLink& parent);
  void measure(Measuring& measuring);
  // Runs a kernel on the memory as it is, and returns nanoseconds. Throws KernelRefused or KernelBroke.
  double time(const LoadedKernel& kernel, bool evicts_l2, Seconds bound);

  const SavedWork& work;
  CudaDevice& device;
  std::vector<Span> chunks;  // this and the next: one for each of the work's pieces
  std::vector<Copy> inputs;
  std::vector<LoadedKernel> kernels;

 private:
  [[nodiscard]] std::size_t allocation_of(const SavedWork::Piece& piece) const;
  void run_steps(Measuring* measuring);
  void run_kernel(const LoadedKernel& kernel, std::optional<Launch> record, Measuring* measuring);

  bool others_wrote_ = false;
};

}  // namespace warpgauge
