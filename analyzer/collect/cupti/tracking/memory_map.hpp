#pragma once

#include <map>
#include <mutex>

#include "collect/cupti/api/api.hpp"

namespace warpgauge {

// Every allocation of the program. Thread-safe.
class MemoryMap {
 public:
  enum class Origin { plain, pool, mapping, global, managed, pinned, imported, foreign };
  struct Entry {
    std::uint64_t size = 0;
    Origin origin = Origin::plain;
    CUcontext context = nullptr;  // it dies with this context; null for pools and mappings
    // pinned: the host address. mapping: the allocation's handle. global: the module or library.
    std::uint64_t detail = 0;
    const char* description = "";  // of shared or foreign memory
    // The driver's number of an allocation from before we followed the program. We may not see it end, as with a
    // global.
    unsigned long long adopted_id = 0;
    Address object = 0;  // see Region; 0 if it follows from the rest
  };

  // Replaces whatever it overlaps.
  void add(Address base, const Entry& entry);
  void remove(Address base);
  void remove_range(Span span);
  void remove_pinned(const void* host);
  void remove_globals(const void* owner);
  void remove_context(CUcontext context);

  void reserve(Span span);
  void unreserve(Address base);
  std::vector<Span> reservations() const;  // sorted
  // Another process or a network card can now use the memory, at any time.
  void share(Address address);
  enum class HandleUse { own, shared, multicast };
  void set_handle_use(std::uint64_t handle, HandleUse use);

  void add_array(const void* handle, CUcontext context, CUarray level, bool writable);
  // False if the array is not known.
  bool mark_writable(CUarray level);
  void remove_array(const void* handle);
  std::vector<OpaqueArray> arrays(CUcontext context) const;

  // As a kernel in this context, which must be current, sees them.
  std::vector<Region> regions(CUcontext context, int device) const;
  // The start and entry of the allocation that holds the address, or ends at it.
  std::optional<std::pair<Address, Entry>> find(Address address) const;
  bool holds(Address address) const {
    const auto found = find(address);
    return found && address < found->first + found->second.size;
  }

 private:
  struct Array {
    CUcontext context;
    CUarray level;
    bool writable;
  };
  std::optional<Region> classify(Address base, const Entry& entry, CUcontext context, int device) const;
  void erase_overlapping(Span span);

  mutable std::mutex mutex_;
  std::map<Address, Entry> entries_;
  std::map<Address, std::uint64_t> reservations_;
  std::map<std::uint64_t, const char*> shared_handles_;  // with their descriptions
  std::multimap<const void*, Array> arrays_;
};

// The copy between an array and linear memory of the same extent, with neither end's place filled in.
CUDA_MEMCPY3D array_extent(CUarray array);

}  // namespace warpgauge
