#include "analysis/source/access_profile.hpp"

#include <set>

#include "analysis/source/parameter_names.hpp"

namespace warpgauge {

AccessProfile::AccessProfile(const Launch& launch, const Listing& code, const std::map<std::string, Lines>& sources,
                             const std::function<int(std::size_t row)>& argument_of)
    : launch_(launch) {
  const FunctionCode* kernel = code.function_named(launch.mangled);
  if (kernel == nullptr) return;
  names_ = parameter_names(launch, *kernel, sources);
  sees_all_of_shared_ = code.has_text && std::none_of(code.rows.begin(), code.rows.end(), [](const Listing::Row& row) {
                          return row.decoded.is_warpgroup_mma() || row.decoded.opcode.starts_with("UT") ||
                                 row.decoded.opcode.starts_with("UBLK");
                        });
  for (const AccessRecord& record : launch.addresses->accesses) {
    const auto row = code.row_at(kernel, record.offset);
    if (!row) continue;
    const LanePattern pattern = pattern_of(record, code.has_text && code.purpose_of(*row).indirect);
    Access& access = accesses.emplace_back(Access{&record, *row, {}, pattern, record.ideal, record.excess});
    if (record.space != Space::global || launch.parameters.empty()) continue;
    // The code knows better than the address where an index is negative, or two arguments are equal. But a loaded
    // pointer only comes from an argument, and points elsewhere.
    const int computed_from = code.has_text ? argument_of(*row) : -1;
    const ArrayRecord* array = array_of(access);
    if (array != nullptr) access.argument = argument_at(array->pointer);
    if (computed_from >= 0 && (array != nullptr || !code.purpose_of(*row).indirect))
      access.argument = static_cast<std::size_t>(computed_from);
  }
  find_fields();
  add_arrays();
}

void AccessProfile::use_counted_wavefronts(const std::function<double(std::size_t row)>& counted_at) {
  for (Access& access : accesses) {
    const AccessRecord& record = *access.record;
    // An atomic's retries depend on timing, so the counters saw other requests than the probe did.
    if (record.space != Space::shared || (record.reads && record.writes)) continue;
    const auto counted = static_cast<std::uint64_t>(counted_at(access.row));
    if (counted == 0) continue;
    access.ideal = std::min(record.ideal, counted);
    access.excess = counted - access.ideal;
  }
}

std::size_t AccessProfile::argument_at(std::uint32_t offset) const {
  const auto& starts = launch_.parameters;
  return static_cast<std::size_t>(
      std::max<std::ptrdiff_t>(std::upper_bound(starts.begin(), starts.end(), offset) - starts.begin() - 1, 0));
}

const ArrayRecord* AccessProfile::array_of(const Access& access) const {
  for (const ArrayRecord& array : launch_.addresses->arrays) {
    if (access.pattern.example != nullptr && access.pattern.example->base - array.address < array.size) return &array;
  }
  return nullptr;
}

// A stride is a structure's if the argument's type says so.
void AccessProfile::find_fields() {
  constexpr std::int64_t largest_structure = 1024;
  for (Access& access : accesses) {
    LanePattern& pattern = access.pattern;
    const bool is_strided = pattern.kind == AccessPattern::strided || pattern.kind == AccessPattern::column;
    if (is_strided && access.argument && std::abs(*pattern.stride) <= largest_structure &&
        points_to_structure(launch_, *access.argument))
      pattern.kind = AccessPattern::field;
  }
}

std::string AccessProfile::tensor_of(std::size_t argument) const {
  const auto found = launch_.tensors.find(name_of(argument));
  return found != launch_.tensors.end() ? found->second : "";
}

void AccessProfile::add_arrays() {
  std::map<std::size_t, Array> by_argument;
  for (const Access& access : accesses) {
    if (!access.argument) continue;
    Array& array = by_argument.try_emplace(*access.argument, Array{*access.argument}).first->second;
    const auto bytes = static_cast<double>(access.record->lanes) * access.record->width;
    array.loaded += access.record->reads ? bytes : 0;
    array.stored += access.record->writes ? bytes : 0;
  }
  std::set<std::pair<std::size_t, std::uint64_t>> added;
  for (const ArrayRecord& record : launch_.addresses->arrays) {
    const auto found = by_argument.find(argument_at(record.pointer));
    if (found == by_argument.end() || !added.emplace(found->first, record.address).second) continue;
    Array& array = found->second;
    array.read += array.loaded > 0 ? static_cast<double>(record.read) : 0;
    array.written += array.stored > 0 ? static_cast<double>(record.written) : 0;
  }
  for (const auto& entry : by_argument) arrays.push_back(entry.second);
}

const AccessProfile::Access* AccessProfile::worst(Space space, std::optional<std::uint32_t> offset) const {
  const Access* worst = nullptr;
  for (const Access& access : accesses) {
    const AccessRecord& record = *access.record;
    if (record.space == space && offset.value_or(record.offset) == record.offset && access.pattern.example != nullptr &&
        access.excess > (worst != nullptr ? worst->excess : 0))
      worst = &access;
  }
  return worst;
}

bool AccessProfile::has(std::size_t row, AccessPattern pattern) const {
  auto at = std::lower_bound(accesses.begin(), accesses.end(), row,
                             [](const Access& access, std::size_t other) { return access.row < other; });
  for (; at != accesses.end() && at->row == row; ++at) {
    if (at->pattern.kind == pattern && at->excess > 0) return true;
  }
  return false;
}

const TileAdvice& AccessProfile::advice_for(const Access& access) const {
  const auto [entry, fresh] = advice_.try_emplace(&access);
  if (fresh && sees_all_of_shared_)
    entry->second = advise_on_tile(*access.record, access.pattern.stride, launch_.addresses->accesses);
  return entry->second;
}

}  // namespace warpgauge
