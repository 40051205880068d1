#include "analysis/source/listing.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "analysis/source/register_pressure.hpp"
#include "sass/cubin.hpp"
#include "sass/instruction.hpp"
#include "sass/integer_division.hpp"

namespace warpgauge {
namespace {

// Searches the row's source line and the next few for the first whose code, with comments removed, satisfies `fits`.
template <class Fits>
std::optional<SourcePlace> statement_below(const Capture& capture, const Listing::Row& row, Fits fits) {
  const auto source = row.place ? capture.sources.find(row.function->files[row.place->file]) : capture.sources.end();
  if (!row.place || source == capture.sources.end()) return std::nullopt;
  const char* const comment = source->first.ends_with(".py") ? "#" : "//";
  for (std::uint32_t number = row.place->line; number <= row.place->line + lines_to_lost_statement; ++number) {
    const auto line = source->second.find(number);
    if (line == source->second.end()) break;
    if (fits(line->second.substr(0, line->second.find(comment)))) return SourcePlace{row.place->file, number};
  }
  return std::nullopt;
}

bool calls_triton_function(const std::string& code) {
  constexpr auto calls = std::to_array<std::string_view>({"sum(", ".max(", ".min(", ".argmax(", ".argmin(", ".cumprod(",
                                                          ".softmax(", ".sigmoid(", ".sort(", ".cdiv(", ".rand"});
  return std::any_of(calls.begin(), calls.end(), [&code](std::string_view call) { return has_text(code, call); });
}

}  // namespace

Listing::Listing(const Catalog& catalog, const Capture& capture, std::vector<const FunctionCode*> code)
    : functions(std::move(code)) {
  for (const FunctionCode* function : functions) {
    for (const Instruction& instruction : function->instructions) decoded_.emplace_back(instruction.text);
  }
  for (const FunctionCode* function : functions) {
    first_row_[function] = rows.size();
    for (const Instruction& instruction : function->instructions) {
      const Decoded& decoded = decoded_[rows.size()];
      const Family* family = decoded.moves_constant_as_half() ? nullptr : catalog.family_of(decoded.opcode);
      if (family == nullptr && !instruction.text.empty()) family = catalog.family_of("MOV");
      rows.push_back({function, &instruction, decoded, family, user_place(*function, instruction)});
      has_text = has_text || !instruction.text.empty();
    }
  }
  place_long_divisions(capture);
  place_triton_calls(capture);
  add_lines(capture);
  if (!rows.empty()) facts["source__code_size"] = static_cast<double>(rows.size() * instruction_bytes);
  if (has_text) add_facts(catalog);
}

void Listing::place_long_divisions(const Capture& capture) {
  if (std::none_of(rows.begin(), rows.end(), [](const Row& row) { return calls_long_division(row.instruction->text); }))
    return;
  const auto divides = [](const std::string& code) { return code.find_first_of("/%") != std::string::npos; };
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!purpose_of(index).divides) continue;
    if (const auto place = statement_below(capture, rows[index], divides)) rows[index].place = place;
  }
}

// Attributes the instructions of Triton's own functions, such as tl.sum, to the user's line that calls them. PTX keeps
// the source order, so the call is at or shortly after the last user statement that precedes them in the PTX.
void Listing::place_triton_calls(const Capture& capture) {
  std::map<std::pair<const FunctionCode*, std::uint32_t>, const Row*> users;
  std::vector<Row*> tritons;
  for (Row& row : rows) {
    if (!row.place || row.instruction->ptx_line == 0) continue;
    if (is_tritons_own(row.function->files[row.place->file])) {
      tritons.push_back(&row);
    } else {
      users[{row.function, row.instruction->ptx_line}] = &row;
    }
  }
  for (Row* row : tritons) {
    const auto after = users.lower_bound({row->function, row->instruction->ptx_line});
    if (after == users.begin() || std::prev(after)->first.first != row->function) continue;
    if (const auto place = statement_below(capture, *std::prev(after)->second, calls_triton_function))
      row->place = place;
  }
}

void Listing::add_lines(const Capture& capture) {
  std::map<std::pair<std::string_view, std::uint32_t>, std::vector<Row*>> by_place;
  for (Row& row : rows) {
    if (row.place) by_place[{row.function->files[row.place->file], row.place->line}].push_back(&row);
  }
  for (const auto& [place, its_rows] : by_place) {
    for (Row* row : its_rows) row->line = lines.size();
    const auto& [file, number] = place;
    const auto source = capture.sources.find(std::string(file));
    const bool recorded = source != capture.sources.end() && source->second.contains(number);
    lines.push_back({file, recorded ? source->second.at(number) : std::string_view(), number});
  }
}

void Listing::add_facts(const Catalog& catalog) {
  std::map<const Family*, double> counts;
  for (const Row& row : rows) counts[row.family] += 1;
  for (const Family& family : catalog.families) facts["source__static_" + family.name] = counts[&family];
  double& spill_stores = facts["source__static_spill_store_bytes"];
  double& spill_loads = facts["source__static_spill_load_bytes"];
  // Count a stack slot as a register spill only if it is both stored and loaded at a fixed offset. A slot that is only
  // stored that way holds a local array or the arguments of a call.
  std::set<std::string> reloaded;
  for (const Row& row : rows) {
    const std::string& text = row.instruction->text;
    if (row.decoded.opcode != "LDL" || stack_slot(text).empty()) continue;
    reloaded.insert(stack_slot(text));
    spill_loads += row.decoded.width;
  }
  for (const Row& row : rows) {
    if (row.decoded.opcode == "STL" && reloaded.contains(stack_slot(row.instruction->text)))
      spill_stores += row.decoded.width;
  }
}

const FunctionCode* Listing::function_named(std::string_view name) const {
  const auto found =
      std::find_if(functions.begin(), functions.end(), [name](const auto* f) { return f->name == name; });
  return found != functions.end() ? *found : nullptr;
}

std::optional<std::size_t> Listing::row_at(const FunctionCode* function, std::uint32_t offset) const {
  const auto index = function != nullptr ? index_at(*function, offset) : std::nullopt;
  return index ? std::optional(first_row_.at(function) + *index) : std::nullopt;
}

const std::vector<ControlFlow::Producer>& Listing::producers_of(std::size_t row) const {
  const auto [entry, fresh] = producers_.try_emplace(row);
  if (!fresh) return entry->second;
  const FunctionCode* function = rows[row].function;
  const std::size_t first = first_row_.at(function);
  entry->second = flows_.try_emplace(function, *function).first->second.producers_of(row - first);
  for (auto& producer : entry->second) producer.instruction += first;
  return entry->second;
}

const Purpose& Listing::purpose_of(std::size_t row) const {
  for (std::size_t i = 0; i < functions.size() && purposes_.size() < rows.size(); ++i) {
    append(purposes_, purposes_of(*functions[i], decoded(*functions[i])));
  }
  return purposes_[row];
}

Listing::Analysed Listing::analysed(const FunctionCode& function) const {
  const std::size_t first = first_row_.at(&function);
  return {first, decoded(function), {&purpose_of(first), function.instructions.size()}};
}

std::span<const Decoded> Listing::decoded(const FunctionCode& function) const {
  return std::span(decoded_).subspan(first_row_.at(&function), function.instructions.size());
}

const RegisterPressure* Listing::register_pressure() const {
  if (has_text && !register_pressure_) register_pressure_ = std::make_shared<const RegisterPressure>(*this);
  return register_pressure_.get();
}

const std::map<std::size_t, Pipeline>& Listing::pipelines() const {
  if (pipelines_) return *pipelines_;
  pipelines_.emplace();
  for (const FunctionCode* function : functions) {
    if (!Pipeline::is_in(decoded(*function))) continue;
    const auto [first_row, code, purposes] = analysed(*function);
    pipelines_->try_emplace(first_row, *function, flows_.try_emplace(function, *function).first->second, code,
                            purposes);
  }
  return *pipelines_;
}

const std::pair<const std::size_t, Pipeline>* Listing::pipeline_at(std::size_t row) const {
  const auto found = pipelines().find(first_row_.at(rows[row].function));
  return found != pipelines().end() ? &*found : nullptr;
}

std::optional<Phase> Listing::phase_of(std::size_t row) const {
  const auto* found = pipeline_at(row);
  if (found == nullptr || found->second.phases.empty()) return std::nullopt;
  return found->second.phases[row - found->first];
}

std::optional<Waits::Found> Listing::wait_behind(std::size_t row, std::string_view stall) const {
  const auto* pipeline = pipeline_at(row);
  if (pipeline == nullptr) return std::nullopt;
  auto wait = pipeline->second.waits.behind(row - pipeline->first, stall);
  if (wait) wait->instruction += pipeline->first;
  return wait;
}

std::string Listing::place_text(std::size_t row, std::optional<std::size_t> beside) const {
  if (!rows[row].place) return fmt::format("offset 0x{:04x}", rows[row].instruction->offset);
  const Line& here = lines[rows[row].line];
  const bool same_file = beside && rows[*beside].place && lines[rows[*beside].line].file == here.file;
  return same_file ? concat("line ", here.line) : concat(Path(here.file).filename().string(), ':', here.line);
}

std::string Listing::call_text(std::size_t row) const {
  const Row& here = rows[row];
  const auto caller = calling_place(*here.function, *here.instruction);
  if (!caller || !here.place) return place_text(row);
  const std::string file = Path(here.function->files[caller->file]).filename().string();
  return concat(place_text(row), " from ", caller->file == here.place->file ? "line " : file + ':', caller->line);
}

std::vector<std::size_t> Listing::callers_of(std::size_t row) const {
  if (!has_text || !purpose_of(row).in_routine) return {};
  const FunctionCode* function = rows[row].function;
  const std::size_t start = first_row_.at(function);
  const auto [entry, fresh] = subroutines_.try_emplace(function);
  if (fresh) entry->second = ControlFlow(*function).subroutines();
  std::vector<std::size_t> callers =
      std::partition_point(entry->second.begin(), entry->second.end(), [&](const auto& s) {
        return start + s.end <= row;
      })->calls;
  for (std::size_t& caller : callers) caller += start;
  return callers;
}

Location Listing::location_of(std::size_t row) const {
  const Row& here = rows[row];
  Location location{here.function->name, here.instruction->text, here.instruction->offset};
  if (here.place) {
    location.file = lines[here.line].file;
    location.line = lines[here.line].line;
    location.text = lines[here.line].text;
  }
  return location;
}

CodeIndex::CodeIndex(const Capture& capture) {
  for (const FunctionCode& function : capture.functions)
    by_module_[function.module].try_emplace(function.name, &function);
}

std::vector<const FunctionCode*> CodeIndex::functions_of(const InstructionTable& table) const {
  std::vector<const FunctionCode*> functions(table.functions.size());
  const auto module = by_module_.find(table.module);
  for (std::size_t i = 0; i < functions.size() && module != by_module_.end(); ++i) {
    if (const auto found = module->second.find(table.functions[i]); found != module->second.end())
      functions[i] = found->second;
  }
  return functions;
}

std::vector<const FunctionCode*> CodeIndex::functions_of(const Launch& launch) const {
  std::vector<const FunctionCode*> functions;
  std::set<const FunctionCode*> seen;
  // A launch has no table if, for example, access to the counters was denied. The kernel's own code can still be
  // listed.
  const auto own = std::make_shared<const InstructionTable>(InstructionTable{launch.module, {launch.mangled}});
  for (const auto& table : {launch.counts || launch.samples ? launch.counts : own, launch.samples}) {
    if (!table) continue;
    for (const FunctionCode* function : functions_of(*table)) {
      if (function != nullptr && seen.insert(function).second) functions.push_back(function);
    }
  }
  return functions;
}

}  // namespace warpgauge
