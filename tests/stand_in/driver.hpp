#pragma once

// What the parts of the stand-in driver share. The caller holds the mutex.

#include <array>
#include <cstring>

#include "machine.hpp"

namespace stand_in {

// Ends the process unless the bytes lie in one allocation.
char* device_bytes(CUdeviceptr address, std::size_t size);
CUdeviceptr allocate_global(std::size_t size);
void free_global(CUdeviceptr address);
void free_memory_of(CUcontext context);
inline int kernel_milliseconds() { return std::stoi("0" + setting("STAND_IN_KERNEL_MS")); }
// Waiting for the GPU spoils every stream capture that is under way.
// After a kernel has faulted, every wait fails.
struct StickyError {
  bool is_set = false;
};
CUresult synchronise();

// Most of the programs' memory is zero, and comparing is much quicker than anything else that could be done with it.
template <class Visit>
void for_each_block_with_data(std::string_view bytes, Visit visit) {
  static constexpr std::array<char, 4096> zeros{};
  for (std::size_t offset = 0; offset < bytes.size(); offset += zeros.size()) {
    const std::string_view block = bytes.substr(offset, zeros.size());
    if (std::memcmp(block.data(), zeros.data(), block.size()) != 0) visit(offset, block);
  }
}

}  // namespace stand_in
