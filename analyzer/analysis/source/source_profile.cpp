#include "analysis/source/source_profile.hpp"

#include <cmath>
#include <set>

#include "analysis/source/probed_counts.hpp"
#include "sass/cubin.hpp"
#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

const Activity& activity_in(const SourceProfile::Activities& activities, std::size_t index) {
  static const Activity none;
  const auto found = activities.find(index);
  return found != activities.end() ? found->second : none;
}

}  // namespace

void Activity::add(const Activity& other) {
  executed += other.executed;
  threads += other.threads;
  samples += other.samples;
  global_sectors += other.global_sectors;
  excess_sectors += other.excess_sectors;
  shared_wavefronts += other.shared_wavefronts;
  excess_wavefronts += other.excess_wavefronts;
  for (const auto& [reason, count] : other.stalls) stalls[reason] += count;
  for (const auto& [wait, count] : other.waits) waits[wait] += count;
}

std::string Activity::main_stall() const {
  const auto most =
      std::max_element(stalls.begin(), stalls.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != stalls.end() ? most->first : "";
}

SourceProfile::SourceProfile(const Catalog& catalog, const Capture& capture, const CodeIndex& index,
                             std::shared_ptr<const Listing> listing, const Launch& launch)
    : SourceProfile(std::move(listing)) {
  catalog_ = &catalog;
  const auto& starts = launch.parameters;
  for (const ArgumentPointer& pointer : launch.pointers) {
    const auto argument = std::upper_bound(starts.begin(), starts.end(), pointer.offset) - starts.begin() - 1;
    pointers_by_argument_[static_cast<int>(argument)].set(argument_bit(pointer.offset));
  }
  if (launch.counts) add_counts(catalog, *launch.counts, index.functions_of(*launch.counts));
  if (launch.addresses) {
    auto probed = std::make_shared<AccessProfile>(
        launch, *code, capture.sources, [this](std::size_t row) { return argument_of(code->purpose_of(row)); });
    probed->use_counted_wavefronts([this](std::size_t row) { return at_row(row).shared_wavefronts; });
    accesses = std::move(probed);
    const FunctionCode* kernel = code->function_named(launch.mangled);
    if (!has_counts && !launch.addresses->visits.empty() && kernel != nullptr && code->has_text) {
      add_counts(catalog, probed_counts(catalog, *launch.addresses, *kernel, code->decoded(*kernel)), {kernel});
      add_local_sectors();
    }
  }
  if (launch.samples) add_samples(*launch.samples, index.functions_of(*launch.samples));
  if (has_counts && !code->rows.empty()) add_executed_facts(catalog);
  if (has_counts && code->has_text) add_pipeline_facts(launch);
}

int SourceProfile::argument_of(const Purpose& access) const {
  std::vector<int> found;
  for (const auto& [argument, pointers] : pointers_by_argument_) {
    if ((access.address_from & pointers).any()) found.push_back(argument);
  }
  return found.size() == 1 ? found.front() : -1;
}

const Activity& SourceProfile::at_row(std::size_t row) const { return activity_in(active_rows, row); }

const Activity& SourceProfile::at_line(std::size_t line) const { return activity_in(active_lines, line); }

void SourceProfile::add(std::optional<std::size_t> row, const Activity& activity) {
  total.add(activity);
  if (row) active_rows[*row].add(activity);
  if (row && code->rows[*row].place) {
    active_lines[code->rows[*row].line].add(activity);
  } else {
    samples_without_line += activity.samples;
  }
}

void SourceProfile::add_counts(const Catalog& catalog, const InstructionTable& table, const Functions& functions) {
  has_counts = true;
  const auto column_of = [&](const char* role) {
    const auto name = catalog.instruction_counters.find(role);
    const auto at = name == catalog.instruction_counters.end()
                        ? table.columns.end()
                        : std::find(table.columns.begin(), table.columns.end(), name->second);
    return static_cast<std::size_t>(at - table.columns.begin());
  };
  const std::size_t executed = column_of("executed");
  const std::size_t threads = column_of("threads");
  const std::size_t sectors = column_of("global_sectors");
  const std::size_t ideal_sectors = column_of("global_sectors_ideal");
  const std::size_t wavefronts = column_of("shared_wavefronts");
  const std::size_t ideal_wavefronts = column_of("shared_wavefronts_ideal");
  std::vector<double> sums(table.columns.size());
  for (const auto& row : table.rows) {
    const auto get = [&row](std::size_t column) {
      return column < row.values.size() ? static_cast<double>(row.values[column]) : 0.0;
    };
    const Activity activity{get(executed),
                            get(threads),
                            0,
                            get(sectors),
                            std::max(0.0, get(sectors) - get(ideal_sectors)),
                            get(wavefronts),
                            std::max(0.0, get(wavefronts) - get(ideal_wavefronts)),
                            {}};
    add(code->row_at(functions[row.function], row.offset), activity);
    for (std::size_t column = 0; column < sums.size(); ++column) sums[column] += get(column);
  }
  for (std::size_t column = 0; column < sums.size(); ++column) facts[table.columns[column]] = sums[column];
  if (std::max(sectors, ideal_sectors) < sums.size()) facts["source__excess_global_sectors"] = total.excess_sectors;
  if (std::max(wavefronts, ideal_wavefronts) < sums.size())
    facts["source__excess_shared_wavefronts"] = total.excess_wavefronts;
}

void SourceProfile::add_samples(const InstructionTable& table, const Functions& functions) {
  for (const auto& row : table.rows) {
    const auto here = code->row_at(functions[row.function], row.offset);
    const auto before =
        row.offset > 0 ? code->row_at(functions[row.function], row.offset - instruction_bytes) : std::nullopt;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (row.values[column] == 0) continue;
      // PC sampling spells one reason differently from the counters.
      const std::string reason = table.columns[column] == "no_instructions" ? "no_instruction" : table.columns[column];
      // A warp that has exited and waits for its stores is sampled behind its EXIT: beyond the function's end, or at
      // code that the warp never ran.
      const bool has_exited = before && (!here || (reason == "drain" && code->rows[*before].decoded.is("EXIT")));
      const auto at = has_exited ? before : here;
      Activity activity;
      activity.samples = activity.stalls[reason] = static_cast<double>(row.values[column]);
      if (const auto wait = at ? code->wait_behind(*at, reason) : std::nullopt)
        activity.waits[wait->kind] = activity.samples;
      add(at, activity);
    }
  }
  has_samples = total.samples > 0;
  facts["source__samples"] = total.samples;
}

void SourceProfile::add_executed_facts(const Catalog& catalog) {
  const auto ran = std::count_if(active_rows.begin(), active_rows.end(),
                                 [](const auto& entry) { return entry.second.executed > 0; });
  facts["source__executed_code_size"] = static_cast<double>(ran) * instruction_bytes;
  if (!code->has_text) return;

  std::map<const Family*, double> executed;
  std::set<Register> accumulators;
  double global_accesses = 0;
  double access_bytes = 0;
  double& indexed = facts["source__executed_local_indexed"];
  double& doubles = facts["source__executed_double_conversion"];
  double& unfused = facts["source__executed_unfused_multiply"];
  double& serialised = facts["source__executed_serialised_wgmma"];
  double& store_excess = facts["source__excess_global_store_sectors"];
  for (const auto& [index, activity] : active_rows) {
    const Listing::Row& row = code->rows[index];
    const double count = activity.executed;
    const std::string_view opcode = row.decoded.opcode;
    if (count == 0) continue;
    executed[row.family] += count;
    if ((opcode == "LDL" || opcode == "STL") && stack_slot(row.instruction->text).empty()) indexed += count;
    if (opcode == "F2F" && row.decoded.has_modifier("F64")) doubles += count;
    if (row.decoded.is_warpgroup_mma() && code->pipeline_at(index)->second.serialises_wgmma) serialised += count;
    if (code->purpose_of(index).fusable) unfused += count;
    if (row.decoded.is_mma() || code->purpose_of(index).loaded_factors == 2)
      accumulators.insert(row.decoded.writes.begin(), row.decoded.writes.end());
    if (!opcode.starts_with("LD")) store_excess += activity.excess_sectors;
    if (opcode == "LDG" || opcode == "STG" || opcode == "LDGSTS" || opcode == "LD" || opcode == "ST") {
      global_accesses += count;
      access_bytes += count * row.decoded.width;
    }
  }
  for (const Family& family : catalog.families) facts["source__executed_" + family.name] = executed[&family];
  facts["source__accumulator_registers"] = static_cast<double>(accumulators.size());
  facts["source__global_access_width"] = global_accesses > 0 ? access_bytes / global_accesses : 0;
  add_accesses();
}

void SourceProfile::add_accesses() {
  for (const auto& [index, activity] : active_rows) {
    if (activity.threads == 0) continue;
    const Decoded& access = code->rows[index].decoded;
    const ArgumentMask& arguments = code->purpose_of(index).address_from;
    if (access.is("LDG LD LDGSTS ATOM ATOMG RED REDG")) loads_from.by_threads.insert(arguments);
    if (access.is("STG ST ATOM ATOMG RED REDG")) stores_to.by_threads.insert(arguments);
    if (access.is("UTMALDG UTMAREDG")) loads_from.by_descriptor.insert(arguments);
    if (access.is("UTMASTG UTMAREDG")) stores_to.by_descriptor.insert(arguments);
    if (access.mnemonic.starts_with("UBLKCP.S.G") || access.is("UBLKRED")) loads_from.in_bulk.insert(arguments);
    if (access.mnemonic.starts_with("UBLKCP.G.S") || access.is("UBLKRED")) stores_to.in_bulk.insert(arguments);
    // The target of a texture or a surface is not known.
    if (access.is("TEX TLD TLD4 TXD SULD SUATOM SURED")) loads_from.by_descriptor.emplace();
    if (access.is("SUST SUATOM SURED")) stores_to.by_descriptor.emplace();
  }
}

// The probe does not see spills. Their address is the same in every lane, so they take the fewest sectors.
void SourceProfile::add_local_sectors() {
  std::map<std::size_t, double> by_row;
  for (const auto& [row, activity] : active_rows) {
    if (const Decoded& access = code->rows[row].decoded; access.is("LDL STL"))
      by_row[row] = activity.threads * std::max(access.width, 4U) / sector_size;
  }
  for (const AccessProfile::Access& access : accesses->accesses) {
    if (access.record->space == Space::local)
      by_row[access.row] = static_cast<double>(access.record->ideal + access.record->excess);
  }
  double& loaded = facts["source__local_load_sectors"];
  double& stored = facts["source__local_store_sectors"];
  for (const auto& [row, sectors] : by_row)
    (code->rows[row].decoded.is("STL ST") ? stored : loaded) += std::ceil(sectors);
}

// Without roles, or where a role's warps cannot be counted, all warps are taken to multiply.
void SourceProfile::add_pipeline_facts(const Launch& launch) {
  double warps = 0;
  double& roles = facts["source__warp_roles"];
  double& with_call = facts["source__serialised_with_call"];
  for (const auto& [first_row, pipeline] : code->pipelines()) {
    roles += static_cast<double>(pipeline.roles.size());
    if (pipeline.serialises_wgmma && pipeline.first_call) with_call = 1;
    for (const WarpRole& role : pipeline.roles) {
      if (role.multiplies && role.entry) warps += at_row(first_row + *role.entry).executed;
    }
  }
  facts["source__mma_warps"] = warps > 0 ? warps / volume(launch.grid) : std::ceil(volume(launch.block) / 32);
}

const InstructionSum& SourceProfile::sum_of(const Metric& metric) const {
  if (sums_.empty()) sums_ = instruction_sums(*catalog_, *this);
  return sums_.at(metric.name);
}

double SourceProfile::heat(const Activity& activity) const {
  if (has_samples) return activity.samples / total.samples;
  return total.executed > 0 ? activity.executed / total.executed : 0;
}

std::vector<std::size_t> SourceProfile::hottest(const Activities& activities, std::size_t most) const {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const auto& [index, activity] : activities) {
    if (heat(activity) > 0) ranked.emplace_back(-heat(activity), index);
  }
  std::vector<std::size_t> hot(std::min(most, ranked.size()));
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(hot.size());
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::transform(ranked.begin(), end, hot.begin(), [](const auto& entry) { return entry.second; });
  return hot;
}

}  // namespace warpgauge
