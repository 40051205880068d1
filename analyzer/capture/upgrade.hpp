#pragma once

// Brings a capture of an earlier format version to today's form while it is read. No other code knows earlier forms.

#include <nlohmann/json_fwd.hpp>

#include "capture/capture.hpp"

namespace warpgauge {

class CaptureUpgrade {
 public:
  explicit CaptureUpgrade(std::uint32_t version) : version_(version) {}

  // Rewrites a record before it is read.
  void record(std::string_view kind, nlohmann::json& body);
  // Fills in what follows only from all records together.
  void finish(Capture& capture) const;

 private:
  std::uint32_t version_;
  bool states_ranges_ = false;
};

}  // namespace warpgauge
