#pragma once

// What several of the gate's formats share.

#include <nlohmann/json_fwd.hpp>

#include "gate/gate.hpp"

namespace warpgauge {

// Lines that give a failure's waiver and the command that accepts it.
Strings ways_to_pass(const GateItem& item);
// Whether it keeps the check from passing.
inline bool blocks_passing(const GateItem& item) { return item.state <= GateItem::State::unmeasured; }
// Those that keep the check from passing, and new warnings that do not.
inline bool needs_attention(const GateItem& item) {
  return blocks_passing(item) || (item.state == GateItem::State::minor && item.severity > Severity::info);
}

// The JSON report and the page both hold these.
nlohmann::json gate_json(const MergeGate& gate);
nlohmann::json gate_kernel_json(const KernelGate& kernel);

}  // namespace warpgauge
