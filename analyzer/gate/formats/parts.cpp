#include "gate/formats/parts.hpp"

namespace warpgauge {

Strings ways_to_pass(const GateItem& item) {
  Strings lines;
  if (!item.waiver.empty()) lines.push_back("To waive it, add under 'waivers:' in warpgauge.yaml: " + item.waiver);
  if (!item.accept.empty()) lines.push_back("To accept it into the baseline: " + item.accept);
  return lines;
}

}  // namespace warpgauge
