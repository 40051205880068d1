#include "analysis/listing.hpp"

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

bool feeds_one_addition(const std::vector<Listing::Row>& rows, std::size_t multiply) {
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

std::string stack_slot(const std::string& text) {
  const std::size_t at = std::min(text.find("[R1]"), text.find("[R1+0x"));
  return at == std::string::npos ? "" : text.substr(at, text.find(']', at) - at);
}

Listing::Listing(const Catalog& catalog, const Capture& capture, std::vector<const FunctionCode*> code)
    : functions(std::move(code)) {
  for (const FunctionCode* function : functions) {
    first_row_[function] = rows.size();
    for (const Instruction& instruction : function->instructions) {
      const Family* family =
          only_moves_a_constant(instruction.text) ? nullptr : catalog.family_of(opcode_of(instruction.text));
      if (family == nullptr && !instruction.text.empty()) family = catalog.family_of("MOV");
      rows.push_back({function, &instruction, family, user_place(*function, instruction)});
      has_text = has_text || !instruction.text.empty();
    }
  }
  add_lines(capture);
  if (!rows.empty()) facts["source__code_size"] = static_cast<double>(rows.size() * instruction_bytes);
  if (has_text) add_facts(catalog);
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

bool Listing::could_be_fused(std::size_t row) const {
  const auto [entry, fresh] = fusable_.try_emplace(row);
  if (fresh) entry->second = feeds_one_addition(rows, row);
  return entry->second;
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
  for (const auto& table : {launch.counts, launch.samples}) {
    if (!table) continue;
    for (const FunctionCode* function : functions_of(*table)) {
      if (function != nullptr && seen.insert(function).second) functions.push_back(function);
    }
  }
  return functions;
}

std::shared_ptr<const Listing> Listings::of(const Launch& launch) {
  const auto functions = index.functions_of(launch);
  auto& listing = made_[functions];
  if (!listing) listing = std::make_shared<Listing>(catalog_, capture_, functions);
  return listing;
}

}  // namespace warpgauge
