#pragma once

#include <cstddef>
#include <functional>

namespace warpgauge {

// Calls `work` with every index below `count`, on a few threads. If any throws, the lowest one's exception is rethrown.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace warpgauge
