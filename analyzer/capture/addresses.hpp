#pragma once

// What the address probe saw in one run of a launch. docs/addresses.md says how it is taken.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capture/experiment.hpp"

namespace warpgauge {

enum class Space { global, shared, local };

// One request of one warp.
struct WarpAccess {
  std::uint32_t lanes = 0;            // a bit for each lane that took part
  std::uint64_t base = 0;             // the address of the first of them
  std::vector<std::int64_t> offsets;  // from `base`, for each of them in order
  bool has_excess = false;            // it took more sectors or wavefronts than the ideal
};

// What one instruction did in one space. A cp.async has a record for each side, and so can a generic access.
struct AccessRecord {
  std::uint32_t offset = 0;
  Space space = Space::global;
  std::uint32_t width = 0;  // bytes for each lane
  bool reads = false, writes = false;
  std::uint64_t requests = 0, lanes = 0;
  std::uint64_t ideal = 0, excess = 0;    // sectors, or in shared memory wavefronts
  std::uint32_t lowest = 0, highest = 0;  // its addresses in shared memory
  std::vector<WarpAccess> samples;        // a few early requests, with different addresses
};

// Global memory from one pointer among the arguments up to the next, or to the end of its allocation.
struct ArrayRecord {
  std::uint32_t pointer = 0;  // its offset within the arguments
  std::uint64_t address = 0, size = 0;
  std::uint64_t read = 0, written = 0;  // distinct bytes, in whole sectors
};

// How often warps came to an instruction, and with how many threads in all.
struct Visits {
  std::uint32_t offset = 0;
  std::uint64_t warps = 0, threads = 0;
};

struct BlockRun {
  std::uint32_t sm = 0;
  std::uint64_t start = 0, end = 0;  // nanoseconds since the first block started
};

struct Addresses {
  std::string module;  // identifies the cubin
  std::vector<AccessRecord> accesses;
  std::vector<ArrayRecord> arrays;
  std::optional<std::uint64_t> read, written;  // distinct bytes of all global memory, in whole sectors
  std::vector<Visits> visits;                  // only for a launch without counters
  std::vector<BlockRun> blocks;                // by their index; only if timing them hardly slowed the kernel
};

// What the runner needs to probe a launch.
struct AddressPlan {
  std::string module;   // identifies the cubin that it was planned for; empty if the launch is not to be probed
  std::string library;  // the Compute Sanitizer API's
  std::vector<Patch> patches;
  std::map<std::uint32_t, std::uint32_t>
      markers;                               // from the offset of each marker to the instruction that it stands for
  std::vector<std::uint32_t> cached_copies;  // the offsets of 16-byte cp.async that go through L1
  bool times_blocks = false;
};

}  // namespace warpgauge
