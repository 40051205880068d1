#include "collect/origins/torch_ranges.hpp"

#include "unit/catch.hpp"

using namespace warpgauge;

TEST_CASE("A pop of PyTorch's observer that had no push ends no range of the program's") {
  const TorchRanges::FindCaller nobody = [] { return std::optional<Origin>(); };
  constexpr bool observer = true;
  TorchRanges ranges;
  CHECK(ranges.enter("step", !observer, nobody));
  CHECK_FALSE(ranges.leave(observer));
  CHECK_FALSE(ranges.enter("aten::mm, op_id = 7, sizes = [[2, 2], [2, 2]]", observer, nobody));
  CHECK_FALSE(ranges.leave(observer));
  CHECK_FALSE(ranges.leave(observer));
  CHECK(ranges.leave(!observer));
}
