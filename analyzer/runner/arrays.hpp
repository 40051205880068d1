#pragma once

// Comparing two results of a launch, element by element.

#include "protocol/runner_messages.hpp"
#include "runner/image.hpp"

namespace warpgauge {

// A part of an image that a message can name, such as the memory from one pointer argument up to the next.
struct Array {
  ByteRange bytes;  // in the image
  std::string name;
  ElementType type = ElementType::unknown;
  bool is_allocated = true;  // otherwise it is the unused rest of a page
};

// They cover the image, in order.
std::vector<Array> arrays_of(const Capsule& capsule, const Layout& layout, const message::OpenCapsule& setup);

struct Difference {
  VariantOutcome outcome;
  std::uint64_t elements = 0;       // that are not identical
  std::vector<std::size_t> arrays;  // that hold those
};
Difference compare(const std::vector<Array>& arrays, const Image& got, const Image& expected,
                   const Tolerance& tolerance);

// For memory whose type is not known: whether, as some floating-point type, no element is off by more than 1% of the
// largest.
bool differ_by_rounding(std::string_view got, std::string_view expected);

}  // namespace warpgauge
