#include "analysis/source/access_text.hpp"

#include <fmt/core.h>

#include <utility>

namespace warpgauge {
namespace {

std::string pattern_text(const AccessProfile::Access& access) {
  const LanePattern& pattern = access.pattern;
  const std::int64_t stride = std::abs(pattern.stride.value_or(0));
  switch (pattern.kind) {
    case AccessPattern::contiguous: return "contiguously";
    case AccessPattern::broadcast: return "at one address by all lanes";
    case AccessPattern::misaligned:
      return fmt::format("contiguously, but from {} bytes past the start of a sector",
                         first_address(*pattern.example) % sector_size);
    case AccessPattern::short_rows: return "in short contiguous pieces that lie apart";
    case AccessPattern::strided: return fmt::format("with {} bytes between lanes", stride);
    case AccessPattern::field: return fmt::format("one field at a time, from structures of {} bytes", stride);
    case AccessPattern::column: return fmt::format("down a column, with {} bytes between lanes", stride);
    case AccessPattern::gather: return "at addresses that come from the data";
    default: return "with no constant stride between lanes";
  }
}

std::string cost_text(const AccessProfile::Access& access) {
  const AccessRecord& record = *access.record;
  const auto units = static_cast<double>(access.ideal + access.excess);
  if (access.excess == 0) return "";
  if (record.space == Space::shared) {
    const auto requests = static_cast<double>(record.requests);
    return fmt::format(", and takes {:.3g} wavefronts in place of {:.3g}", units / requests,
                       static_cast<double>(access.ideal) / requests);
  }
  const double used = static_cast<double>(record.lanes) * record.width / units;
  return used < sector_size ? fmt::format(", and {:.3g} of each {} bytes are used", used, sector_size) : "";
}

}  // namespace

std::string argument_text(const AccessProfile& profile, std::size_t argument) {
  const std::string name = profile.name_of(argument);
  return name.empty() ? concat("argument ", argument) : concat('`', name, "` (argument ", argument, ')');
}

std::string access_sentence(const AccessProfile& profile, const AccessProfile::Access& access) {
  const AccessRecord& record = *access.record;
  std::string subject = access.argument                 ? argument_text(profile, *access.argument)
                        : record.space == Space::shared ? "Shared memory"
                        : record.space == Space::local  ? "Local memory"
                                                        : "Global memory";
  if (subject.front() == 'a') subject.front() = 'A';
  const char* verb = !record.writes ? "read" : record.reads ? "updated" : "written";
  return concat(subject, " is ", verb, ' ', pattern_text(access), cost_text(access), '.');
}

std::string layout_sentences(const AccessProfile& profile, const AccessProfile::Access& access) {
  const auto& [padded, swizzled, instructions, narrowest, is_filled_by_wide_copies, omits_rare] =
      profile.advice_for(access);
  if (!padded && !swizzled) return "";
  Strings sentences;
  if (padded && std::cmp_not_equal(padded->row, std::abs(access.pattern.stride.value_or(0)))) {
    sentences.push_back(fmt::format("Put {} bytes of padding after every {}: keep {}-byte element i at i + i / {}{}.",
                                    padded->padding, padded->row, narrowest, padded->row / narrowest,
                                    padded->padding > narrowest ? concat(" * ", padded->padding / narrowest) : ""));
  } else if (padded) {
    sentences.push_back(fmt::format("Pad each row of {} bytes by {}: in {}-byte elements, rows of {} in place of {}.",
                                    padded->row, padded->padding, narrowest,
                                    (padded->row + padded->padding) / narrowest, padded->row / narrowest));
  }
  if (swizzled) {
    sentences.push_back(fmt::format("{} {}-byte element i at i ^ (i / {} % {}), which takes no more memory.",
                                    padded ? "Or keep" : "Swizzle the tile: keep", swizzled->element,
                                    swizzled->row / swizzled->element, swizzled->swizzle));
  }
  const LaneAddresses before = lane_addresses(*access.pattern.example);
  sentences.push_back(
      fmt::format("On the recorded addresses, {} wavefronts then become {}, and none of the tile's {} has a conflict.",
                  wavefronts_of(before, *access.record).actual,
                  wavefronts_of((padded ? padded : swizzled)->apply(before), *access.record).actual,
                  counted(instructions, "instruction")));
  if (swizzled && swizzled->element > sizeof(double))
    sentences.push_back(
        concat("Swizzle the index of a ", swizzled->element,
               "-byte type: on a scalar's index, the compiler may split the access, which conflicts again."));
  if (padded && is_filled_by_wide_copies)
    sentences.emplace_back(
        "With a padding, cp.async takes more wavefronts to fill the tile; with a swizzle, it does not.");
  if (omits_rare)
    sentences.emplace_back("Code that uses the same memory far less often, as an epilogue does, was left out.");
  return join(sentences, " ");
}

}  // namespace warpgauge
