#pragma once

// Converts a capture of an earlier format version to the current one while it is read. No other code deals with earlier
// versions.

#include <nlohmann/json_fwd.hpp>

#include "capture/capture.hpp"

namespace warpgauge {

class CaptureUpgrade {
 public:
  explicit CaptureUpgrade(std::uint32_t version) : version_(version) {}

  // Rewrites a record before it is read.
  void record(std::string_view kind, nlohmann::json& body);
  // Fills in the fields that can be derived only after all records have been read.
  void finish(Capture& capture) const;

 private:
  std::uint32_t version_;
  bool states_ranges_ = false;
};

}  // namespace warpgauge
