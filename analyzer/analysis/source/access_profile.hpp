#pragma once

#include <functional>

#include "analysis/source/listing.hpp"
#include "analysis/source/tile_layout.hpp"

namespace warpgauge {

// What the address probe saw, joined with the kernel's code and arguments. The launch must outlive this object.
class AccessProfile {
 public:
  struct Access {
    const AccessRecord* record = nullptr;
    std::size_t row = 0;
    std::optional<std::size_t> argument;  // that it points into
    LanePattern pattern;
    std::uint64_t ideal = 0, excess = 0;  // the record's, unless the hardware has counted the wavefronts
  };
  struct Array {
    std::size_t argument = 0;
    double loaded = 0, stored = 0;  // the bytes that threads asked for
    double read = 0, written = 0;   // distinct bytes, in whole sectors
  };

  // `argument_of` gives the argument that a row's address is computed from, or -1.
  AccessProfile(const Launch& launch, const Listing& code, const std::map<std::string, Lines>& sources,
                const std::function<int(std::size_t row)>& argument_of);

  // The probe's wavefronts come from a model, which misses some of L1's behaviour. `counted_at` gives a row's
  // wavefronts by the hardware's counters, or 0.
  void use_counted_wavefronts(const std::function<double(std::size_t row)>& counted_at);

  // Of those that are in `space`, at this offset if one is given, the access with the most excess. Null if none has
  // any.
  [[nodiscard]] const Access* worst(Space space, std::optional<std::uint32_t> offset = {}) const;
  // Whether the row has an access with excess that follows this pattern.
  [[nodiscard]] bool has(std::size_t row, AccessPattern pattern) const;
  // Empty if it is not known.
  [[nodiscard]] std::string name_of(std::size_t argument) const {
    return argument < names_.size() ? names_[argument] : "";
  }
  // The type and shape of the PyTorch tensor. Empty if they are not known.
  [[nodiscard]] std::string tensor_of(std::size_t argument) const;
  // For a shared access. It offers no layout in a kernel whose tiles TMA or wgmma use too, since the probe does not see
  // those.
  [[nodiscard]] const TileAdvice& advice_for(const Access& access) const;

  std::vector<Access> accesses;  // in the order of the code
  std::vector<Array> arrays;     // by argument

 private:
  [[nodiscard]] std::size_t argument_at(std::uint32_t offset) const;
  [[nodiscard]] const ArrayRecord* array_of(const Access& access) const;
  void find_fields();
  void add_arrays();

  const Launch& launch_;
  Strings names_;
  bool sees_all_of_shared_ = true;
  mutable std::map<const Access*, TileAdvice> advice_;
};

}  // namespace warpgauge
