#include "definitions/formula/value.hpp"

#include <mutex>
#include <set>

namespace warpgauge {

// Interns the reason: a launch can lack hundreds of values, but a report has few distinct reasons.
Value Value::missing(Absence absence, std::string reason) {
  static std::mutex mutex;
  static std::set<std::string> reasons;
  const std::lock_guard lock(mutex);
  return {0, absence, *reasons.insert(std::move(reason)).first};
}

}  // namespace warpgauge
