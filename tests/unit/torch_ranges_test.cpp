#include "collect/origins/torch_ranges.hpp"

#include "unit/catch.hpp"

using namespace warpgauge;

TEST_CASE("A pop of PyTorch's observer that had no push ends no range of the program's") {
  const TorchRanges::FindCaller nobody = [](std::string_view) { return std::optional<Origin>(); };
  constexpr bool observer = true;
  TorchRanges ranges;
  CHECK(ranges.enter("step", !observer, nobody));
  CHECK_FALSE(ranges.leave(observer));
  CHECK_FALSE(ranges.enter("aten::mm, op_id = 7, sizes = [[2, 2], [2, 2]]", observer, nobody));
  CHECK_FALSE(ranges.leave(observer));
  CHECK_FALSE(ranges.leave(observer));
  CHECK(ranges.leave(!observer));
}

TEST_CASE("A backward operator has the line and the module of its forward operator") {
  const Origin forward{.function = "forward", .file = "net.py", .line = 7, .model = "Net", .module = "layers.3.up"};
  const TorchRanges::FindCaller in_model = [&forward](std::string_view) { return std::optional(forward); };
  const TorchRanges::FindCaller nobody = [](std::string_view) { return std::optional<Origin>(); };
  TorchRanges ranges;
  ranges.enter("aten::mm, seq = 41, op_id = 1, sizes = [[2, 2], [2, 2]]", true, in_model);
  CHECK(ranges.origin()->module == forward.module);
  ranges.leave(true);
  ranges.enter("MmBackward0, seq = 41, op_id = 2, sizes = [[2, 2]]", true, nobody);
  ranges.enter("aten::mm, op_id = 3, sizes = [[2, 2], [2, 2]]", true, nobody);
  Origin expected = forward;
  expected.operation = "aten::mm";
  expected.input_shapes = "2x2, 2x2";
  expected.backward = "MmBackward0";
  CHECK(*ranges.origin() == expected);
  ranges.leave(true);
  ranges.leave(true);

  ranges.enter(concat("MmBackward0, seq = ", 41 + (1U << 20U), ", op_id = 4"), true, nobody);
  CHECK(ranges.origin()->file.empty());
  CHECK(TorchRanges::lacked_a_forward_pass());
}

TEST_CASE("What an ATen operator calls is not observed, and its backward nodes still have its line") {
  static bool is_observed = true, has_global_observers = false;
  static std::uint64_t next_node = 500;
  const TorchNesting nesting{[](bool on) { is_observed = on; }, [] { return has_global_observers; },
                             [] { return next_node; }};
  const TorchRanges::FindCaller in_model = [](std::string_view) { return Origin{.file = "net.py", .line = 9}; };
  const std::string linear = "aten::linear, seq = 500, op_id = 1, sizes = [[2, 2], [2, 2]]";
  TorchRanges ranges;
  ranges.enter(linear, true, in_model, &nesting);
  CHECK_FALSE(is_observed);
  next_node += 2;
  CHECK(ranges.enter("left open by a hook", false, in_model, &nesting));
  CHECK(ranges.is_inside_observed_range());
  CHECK_FALSE(ranges.leave(true));
  CHECK_FALSE(ranges.is_inside_observed_range());
  CHECK(is_observed);
  CHECK(ranges.leave(false));
  CHECK(ranges.origin() == nullptr);

  ranges.enter("AddmmBackward0, seq = 501, op_id = 2, sizes = [[2, 2]]", true, in_model, &nesting);
  CHECK(is_observed);
  CHECK(ranges.origin()->line == 9);
  ranges.leave(true);

  has_global_observers = true;
  ranges.enter(linear, true, in_model, &nesting);
  CHECK(is_observed);
}
