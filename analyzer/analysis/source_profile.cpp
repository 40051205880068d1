#include "analysis/source_profile.hpp"

#include <numeric>
#include <set>

#include "sass/cubin.hpp"
#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

// "FFMA R4, -R2, R3.reuse, R4" gives R4, R2, R3, R4.
Strings registers_of(const std::string& text) {
  Strings registers;
  for (std::size_t at = text.find(' ', is_predicated(text) ? text.find(' ') + 1 : 0); at < text.size();) {
    const std::size_t start = text.find('R', at);
    if (start == std::string::npos) break;
    at = std::min(text.find_first_not_of("0123456789", start + 1), text.size());
    if (at > start + 1 && text[start - 1] != 'U') registers.push_back(text.substr(start, at - start));
  }
  return registers;
}

// The compiler moves constants with "HFMA2.MMA R3, -RZ, RZ, 0, 2.38e-07".
bool only_moves_a_constant(const std::string& text) { return opcode_of(text) == "HFMA2" && has_text(text, "-RZ, RZ"); }

// "[R1+0x10]" of an access at a fixed place above the stack pointer; otherwise "".
std::string stack_slot(const std::string& text) {
  const std::size_t at = std::min(text.find("[R1]"), text.find("[R1+0x"));
  return at == std::string::npos ? "" : text.substr(at, text.find(']', at) - at);
}

// Whether the product's one use, in the same stretch of code, is an addition.
bool could_be_fused(const std::vector<SourceProfile::Row>& rows, std::size_t multiply) {
  constexpr std::size_t horizon = 64;
  const std::string& text = rows[multiply].instruction->text;
  const std::string_view opcode = opcode_of(text);
  if ((opcode != "FMUL" && opcode != "DMUL") || registers_of(text).empty()) return false;
  const std::string product = registers_of(text).front();
  std::size_t additions = 0;
  for (std::size_t i = multiply + 1;
       i < std::min(rows.size(), multiply + horizon) && rows[i].instruction->label.empty(); ++i) {
    const std::string& later = rows[i].instruction->text;
    const Strings used = registers_of(later);
    if (used.empty()) continue;
    if (std::count(used.begin() + 1, used.end(), product) > 0) {
      if (opcode_of(later) != (opcode == "FMUL" ? "FADD" : "DADD")) return false;
      ++additions;
    }
    if (used.front() == product) break;
  }
  return additions == 1;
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
}

std::string Activity::main_stall() const {
  const auto most =
      std::max_element(stalls.begin(), stalls.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != stalls.end() ? most->first : "";
}

SourceProfile::SourceProfile(const Catalog& catalog, const Capture& capture, const Launch& launch)
    : catalog_(catalog), capture_(capture) {
  for (const auto& table : {launch.counts, launch.samples}) {
    for (const auto& name : table ? table->functions : Strings()) {
      if (const FunctionCode* function = capture.find_function(table->module, name)) add_function(*function);
    }
  }
  if (launch.counts) add_counts(*launch.counts);
  if (launch.samples) add_samples(*launch.samples);
  summarize();
}

SourceProfile::SourceProfile(const Catalog& catalog, const Capture& capture, const FunctionCode& function)
    : catalog_(catalog), capture_(capture) {
  add_function(function);
  summarize();
}

void SourceProfile::add_function(const FunctionCode& function) {
  if (!first_row_.emplace(&function, rows.size()).second) return;
  functions.push_back(&function);
  for (const Instruction& instruction : function.instructions) {
    const Family* family =
        only_moves_a_constant(instruction.text) ? nullptr : catalog_.family_of(opcode_of(instruction.text));
    if (family == nullptr && !instruction.text.empty()) family = catalog_.family_of("MOV");
    rows.push_back({&function, &instruction, family, user_place(function, instruction), {}});
    has_text = has_text || !instruction.text.empty();
  }
}

SourceProfile::Row* SourceProfile::find_row(const InstructionTable& table, const InstructionTable::Row& row) {
  for (const FunctionCode* function : functions) {
    if (function->name != table.functions[row.function] || function->module != table.module) continue;
    if (const auto index = index_at(*function, row.offset)) return &rows[first_row_[function] + *index];
  }
  return nullptr;
}

void SourceProfile::add_counts(const InstructionTable& table) {
  has_counts = true;
  const auto column_of = [&](const char* role) {
    const auto name = catalog_.instruction_counters.find(role);
    const auto at = name == catalog_.instruction_counters.end()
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
    if (Row* target = find_row(table, row)) target->activity.add(activity);
    total.add(activity);
    for (std::size_t column = 0; column < sums.size(); ++column) sums[column] += get(column);
  }
  for (std::size_t column = 0; column < sums.size(); ++column) facts[table.columns[column]] = sums[column];
  if (std::max(sectors, ideal_sectors) < sums.size()) facts["source__excess_global_sectors"] = total.excess_sectors;
  if (std::max(wavefronts, ideal_wavefronts) < sums.size())
    facts["source__excess_shared_wavefronts"] = total.excess_wavefronts;
}

void SourceProfile::add_samples(const InstructionTable& table) {
  for (const auto& row : table.rows) {
    Activity activity;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (row.values[column] == 0) continue;
      // PC sampling spells one reason differently from the counters.
      const std::string& reason = table.columns[column];
      activity.samples += activity.stalls[reason == "no_instructions" ? "no_instruction" : reason] =
          static_cast<double>(row.values[column]);
    }
    if (Row* target = find_row(table, row)) target->activity.add(activity);
    total.add(activity);
  }
  has_samples = total.samples > 0;
  facts["source__samples"] = total.samples;
}

void SourceProfile::add_code_facts() {
  for (const Family& family : catalog_.families) facts["source__static_" + family.name] = 0;
  for (const Row& row : rows) facts["source__static_" + (row.family != nullptr ? row.family->name : "")] += 1;
  double& spill_stores = facts["source__static_spill_store_bytes"];
  double& spill_loads = facts["source__static_spill_load_bytes"];
  // A spill is stored and loaded at one fixed place. What is only stored there is an array, or the arguments of a call.
  std::set<std::string> reloaded;
  for (const Row& row : rows) {
    const std::string& text = row.instruction->text;
    if (opcode_of(text) != "LDL" || stack_slot(text).empty()) continue;
    reloaded.insert(stack_slot(text));
    spill_loads += access_width(text);
  }
  for (const Row& row : rows) {
    const std::string& text = row.instruction->text;
    if (opcode_of(text) == "STL" && reloaded.contains(stack_slot(text))) spill_stores += access_width(text);
  }
  if (!has_counts) return;

  std::map<const Family*, double> executed;
  double accesses = 0;
  double access_bytes = 0;
  double& indexed = facts["source__executed_local_indexed"];
  double& doubles = facts["source__executed_double_conversion"];
  double& unfused = facts["source__executed_unfused_multiply"];
  double& store_excess = facts["source__excess_global_store_sectors"];
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double count = rows[i].activity.executed;
    const std::string& text = rows[i].instruction->text;
    const std::string_view opcode = opcode_of(text);
    if (count == 0) continue;
    executed[rows[i].family] += count;
    if ((opcode == "LDL" || opcode == "STL") && stack_slot(text).empty()) indexed += count;
    if (opcode == "F2F" && warpgauge::has_text(mnemonic_of(text), ".F64")) doubles += count;
    if (could_be_fused(rows, i)) unfused += count;
    if (!opcode.starts_with("LD")) store_excess += rows[i].activity.excess_sectors;
    if (opcode == "LDG" || opcode == "STG" || opcode == "LDGSTS" || opcode == "LD" || opcode == "ST") {
      accesses += count;
      access_bytes += count * access_width(text);
    }
  }
  for (const Family& family : catalog_.families) facts["source__executed_" + family.name] = executed[&family];
  facts["source__global_access_width"] = accesses > 0 ? access_bytes / accesses : 0;
}

void SourceProfile::summarize() {
  std::map<std::pair<std::string, std::uint32_t>, Activity> by_line;
  double executed_instructions = 0;
  for (const Row& row : rows) {
    if (row.place) by_line[{row.function->files[row.place->file], row.place->line}].add(row.activity);
    executed_instructions += row.activity.executed > 0 ? 1 : 0;
  }
  for (auto& [place, activity] : by_line) {
    lines.push_back({place.first, source_text(place.first, place.second), place.second, std::move(activity)});
  }
  if (rows.empty()) return;
  facts["source__code_size"] = static_cast<double>(rows.size() * instruction_bytes);
  if (has_counts) facts["source__executed_code_size"] = executed_instructions * instruction_bytes;
  if (has_text) add_code_facts();
}

std::string SourceProfile::source_text(const std::string& file, std::uint32_t line) const {
  const auto source = capture_.sources.find(file);
  return source != capture_.sources.end() && source->second.contains(line) ? source->second.at(line) : "";
}

double SourceProfile::heat(const Activity& activity) const {
  if (has_samples) return activity.samples / total.samples;
  return total.executed > 0 ? activity.executed / total.executed : 0;
}

std::vector<const SourceProfile::Line*> SourceProfile::hot_lines(std::size_t most) const {
  std::vector<const Line*> hot;
  for (const Line& line : lines) {
    if (heat(line.activity) > 0) hot.push_back(&line);
  }
  std::stable_sort(hot.begin(), hot.end(),
                   [this](const Line* a, const Line* b) { return heat(a->activity) > heat(b->activity); });
  hot.resize(std::min(most, hot.size()));
  return hot;
}

std::vector<std::size_t> SourceProfile::hot_rows(std::size_t most) const {
  std::vector<std::size_t> hot(rows.size());
  std::iota(hot.begin(), hot.end(), 0);
  const auto rank = [this](std::size_t row) { return std::pair(-heat(rows[row].activity), row); };
  const auto end = hot.begin() + static_cast<std::ptrdiff_t>(std::min(most, hot.size()));
  std::partial_sort(hot.begin(), end, hot.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  hot.erase(end, hot.end());
  std::erase_if(hot, [this](std::size_t row) { return heat(rows[row].activity) == 0; });
  return hot;
}

}  // namespace warpgauge
