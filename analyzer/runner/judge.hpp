#pragma once

#include "runner/arrays.hpp"
#include "runner/stage.hpp"

namespace warpgauge {

// Says whether code gives the result that the program's own launch gave.
class ResultJudge {
 public:
  ResultJudge(const CapsuleFile& file, const Layout& layout, Stage& stage, message::OpenCapsule setup);

  // For the capsule's own code. `close` means that it differs only as it differs from run to run.
  VariantOutcome verify();

  // An output may have held the right values before the launch, as in the second iteration of a loop. Then a variant
  // that skips its work would seem right. So this scrambles each array in turn, to learn which of them the capsule's
  // code writes, and `judge` starts variants with those scrambled. `on_array` is told of each before it is tried.
  void find_outputs(const std::function<void(std::size_t)>& on_array);
  VariantOutcome judge(const Variant& variant);
  [[nodiscard]] const Image& inputs() const { return before_; }

 private:
  [[nodiscard]] bool holds_pointers(const Array& array) const;
  void scramble(const Array& array);

  const Capsule& capsule_;
  const Layout& layout_;
  Stage& stage_;
  message::OpenCapsule setup_;
  Variant original_;
  std::vector<Array> arrays_;
  Image before_, after_, got_;
  // The second case, if `find_outputs` has found one.
  std::optional<Image> scrambled_, after_scrambled_;
};

}  // namespace warpgauge
