#include "runner/arrays.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "capture/kernel_name.hpp"

namespace warpgauge {
namespace {

std::size_t width_of(ElementType type) {
  constexpr std::array<std::size_t, 9> widths{4, 2, 2, 8, 1, 1, 2, 4, 8};
  return widths.at(static_cast<std::size_t>(type));
}

bool is_floating(ElementType type) { return type < ElementType::unknown; }

double half_value(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  const double not_finite = fraction == 0 ? HUGE_VAL : NAN;
  const double size =
      exponent == 31 ? not_finite : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return (bits & 0x8000U) != 0 ? -size : size;
}

std::uint64_t bits_in(std::string_view element) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, element.data(), element.size());
  return bits;
}

double number_in(std::string_view element, ElementType type) {
  const std::uint64_t bits = bits_in(element);
  if (type == ElementType::f16) return half_value(bits);
  if (type == ElementType::f64) return std::bit_cast<double>(bits);
  return std::bit_cast<float>(static_cast<std::uint32_t>(type == ElementType::bf16 ? bits << 16U : bits));
}

std::string text_of(std::string_view element, ElementType type) {
  if (type == ElementType::unknown) return "0x" + hex_text(bits_in(element));
  if (!is_floating(type)) return concat(bits_in(element));
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*g", type == ElementType::f64 ? 17 : 9, number_in(element, type));
  return text.data();
}

// Calls `visit` with the offset of each element that differs.
template <class Visit>
void for_each_unequal(std::string_view one, std::string_view other, std::size_t width, Visit visit) {
  constexpr std::size_t stride = 4096;
  for (std::size_t start = 0; start < one.size(); start += stride) {
    if (one.substr(start, stride) == other.substr(start, stride)) continue;
    for (std::size_t at = start; at < std::min(start + stride, one.size()); at += width) {
      if (one.substr(at, width) != other.substr(at, width)) visit(at);
    }
  }
}

}  // namespace

std::vector<Array> arrays_of(const Capsule& capsule, const Layout& layout, const message::OpenCapsule& setup) {
  const ElementType usual = setup.tolerance.type;
  const Array unused{{}, "the memory after an allocation's end", ElementType::unknown, false};
  std::map<std::size_t, Array> starts;
  for (const Layout::Block& block : layout.blocks) {
    starts[block.offset] = block.global.empty()
                               ? Array{{}, "the memory before an allocation's start", ElementType::unknown, false}
                               : Array{{}, concat("the global '", KernelName(block.global).demangled, "'"), usual};
  }
  std::uint64_t end = 0;
  for (const ByteRange allocation : capsule.allocations) {
    const auto offset = layout.offset_of(allocation.base);
    if (!offset) continue;
    // Allocations that touch may be the mappings of one array.
    if (std::exchange(end, allocation.end()) == allocation.base) {
      starts.erase(*offset);
    } else {
      starts[*offset] = {{}, "the allocation at 0x" + hex_text(allocation.base), usual};
    }
    starts.try_emplace(*offset + allocation.size, unused);
  }
  // In reverse, so that an array which two arguments point to is named after the first.
  for (auto pointer = capsule.pointers.rbegin(); pointer != capsule.pointers.rend(); ++pointer) {
    const auto holds_it = [&](ByteRange parameter) { return parameter.holds(pointer->offset); };
    const auto parameter = std::find_if(capsule.parameters.begin(), capsule.parameters.end(), holds_it);
    const auto offset =
        layout.offset_of(bits_in({reinterpret_cast<const char*>(&capsule.arguments[pointer->offset]), sizeof(void*)}));
    if (!offset || parameter == capsule.parameters.end() || pointer->bytes == 0) continue;
    const auto index = static_cast<std::size_t>(parameter - capsule.parameters.begin());
    const ElementType known = index < setup.argument_types.size() ? setup.argument_types[index] : ElementType::unknown;
    const std::string within = parameter->size > sizeof(void*)
                                   ? concat(" (the pointer at its byte ", pointer->offset - parameter->base, ')')
                                   : "";
    starts[*offset] = {{}, concat("argument ", index, within), known != ElementType::unknown ? known : usual};
  }
  std::vector<Array> arrays;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const std::size_t next = std::next(start) != starts.end() ? std::next(start)->first : layout.size;
    arrays.push_back(start->second);
    arrays.back().bytes = {start->first, next - start->first};
  }
  return arrays;
}

bool differ_by_rounding(std::string_view got, std::string_view expected) {
  constexpr double tolerance = 0.01;
  constexpr std::array types{ElementType::f32, ElementType::bf16, ElementType::f16, ElementType::f64};
  return std::any_of(types.begin(), types.end(), [&](ElementType type) {
    const std::size_t width = width_of(type);
    double largest = 0;
    double error = 0;
    for_each_unequal(got, expected, width, [&](std::size_t at) {
      const double wanted = number_in(expected.substr(at, width), type);
      const double off = std::abs(number_in(got.substr(at, width), type) - wanted);
      largest = std::max(largest, std::abs(wanted));
      error = std::isfinite(off) ? std::max(error, off) : HUGE_VAL;
    });
    return std::isfinite(error) && error <= tolerance * largest;
  });
}

Difference compare(const std::vector<Array>& arrays, const Image& got, const Image& expected,
                   const Tolerance& tolerance) {
  Difference found;
  VariantOutcome& outcome = found.outcome;
  const bool allows_rounding = tolerance.relative > 0 || tolerance.absolute > 0;
  std::uint64_t wrong = 0;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    const std::size_t width = width_of(array.type);
    const std::string_view ours = got.view(array.bytes);
    const std::string_view theirs = expected.view(array.bytes);
    for_each_unequal(ours, theirs, width, [&](std::size_t at) {
      ++found.elements;
      if (found.arrays.empty() || found.arrays.back() != index) found.arrays.push_back(index);
      const std::string_view is = ours.substr(at, width);
      const std::string_view was = theirs.substr(at, width);
      if (is_floating(array.type) && is.size() == width) {
        const double value = number_in(is, array.type);
        const double wanted = number_in(was, array.type);
        const double error = std::isnan(value) && std::isnan(wanted) ? 0 : std::abs(value - wanted);
        if (std::isfinite(error)) outcome.largest_error = std::max(outcome.largest_error.value_or(0), error);
        const double allowed = tolerance.absolute + (std::isfinite(wanted) ? tolerance.relative * std::abs(wanted) : 0);
        if (allows_rounding && error <= allowed) return;
      }
      if (wrong++ > 0) return;
      outcome.detail = concat(array.name, array.type == ElementType::unknown ? ", byte " : ", index ", at / width, ": ",
                              text_of(is, array.type), " where the program got ", text_of(was, array.type), '.');
      if (array.type == ElementType::unknown && array.is_allocated) outcome.detail += " --type compares it as numbers.";
    });
  }
  if (found.elements > 0) outcome.result = wrong > 0 ? VariantOutcome::Result::differs : VariantOutcome::Result::close;
  if (wrong > 0)
    outcome.detail.insert(0, wrong == 1 ? "One value differs, in " : concat(wrong, " values differ, first in "));
  return found;
}

}  // namespace warpgauge
