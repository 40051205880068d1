#pragma once

#include "runner/addresses/tables.hpp"
#include "runner/work_run.hpp"

namespace warpgauge {

// The tables of one run of the address probe, which it owns in device memory. Its functions throw Skip if the GPU has
// no room.
class Tally {
 public:
  explicit Tally(CudaDevice& device) : device_(device), probe_address_(zeros(sizeof probe_)) {}
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally();

  // What the hooks are to be given.
  [[nodiscard]] Address address() const { return probe_address_; }

  // `memory` is all the global memory that the kernel can reach.
  void prepare_accesses(Span code, const AddressPlan& plan, std::vector<ByteRange> memory);
  // `arrays` comes back with its distinct bytes.
  [[nodiscard]] Addresses read_accesses(const AddressPlan& plan, std::vector<ArrayRecord> arrays) const;

  void prepare_blocks(std::size_t blocks);
  [[nodiscard]] std::vector<BlockRun> read_blocks(std::size_t blocks) const;

 private:
  Address zeros(std::uint64_t bytes);
  template <class T>
  T* zeroed(std::size_t count) {
    return reinterpret_cast<T*>(zeros(count * sizeof(T)));
  }
  template <class T>
  void put(T* to, std::span<const T> values);
  template <class T>
  std::vector<T> fetch(const T* from, std::size_t count) const;
  void add_bitmaps(std::vector<ByteRange> memory);
  void add_footprints(Addresses& addresses) const;
  [[nodiscard]] std::vector<tables::Sums> totals() const;

  CudaDevice& device_;
  std::vector<Span> owned_;
  tables::Probe probe_{};
  Address probe_address_;
  std::vector<tables::Range> ranges_;
  std::size_t bitmap_words_ = 0;
};

}  // namespace warpgauge
