#include "analysis/source/instruction_sums.hpp"

#include "analysis/source/source_profile.hpp"

namespace warpgauge {
namespace {

using Kind = InstructionTerm::Kind;

bool matches(const InstructionTerm& term, const Listing::Row& row) {
  return std::any_of(term.texts.begin(), term.texts.end(), [&](const std::string& text) {
    if (term.kind == Kind::opcode) return row.decoded.opcode == text && !row.decoded.moves_constant_as_half();
    if (term.kind == Kind::modifier) return row.decoded.has_modifier(text);
    if (term.kind == Kind::family) return row.family != nullptr && row.family->name == text;
    return has_text(row.instruction->text, text);
  });
}

bool follows_pattern(const std::string& name, const Listing::Row& row, const SourceProfile& source) {
  const auto pattern =
      std::find(access_pattern_names.begin(), access_pattern_names.end(), name) - access_pattern_names.begin();
  return source.accesses && source.accesses->has(static_cast<std::size_t>(&row - source.code->rows.data()),
                                                 static_cast<AccessPattern>(pattern));
}

double number_of(const InstructionTerm& term, const Listing::Row& row, const Purpose& purpose, const Activity& activity,
                 const SourceProfile& source, std::optional<Phase> phase) {
  switch (term.kind) {
    case Kind::executed: return activity.executed;
    case Kind::threads: return activity.threads;
    case Kind::samples: return activity.samples;
    case Kind::global_sectors: return activity.global_sectors;
    case Kind::excess_sectors: return activity.excess_sectors;
    case Kind::shared_wavefronts: return activity.shared_wavefronts;
    case Kind::excess_wavefronts: return activity.excess_wavefronts;
    case Kind::width: return row.decoded.width;
    case Kind::from_memory: return static_cast<double>(purpose.from_memory);
    case Kind::from_mma: return static_cast<double>(purpose.from_mma);
    case Kind::copies: return static_cast<double>(purpose.copies);
    case Kind::per_thread: return static_cast<double>(purpose.per_thread);
    case Kind::reaches_result: return static_cast<double>(purpose.reaches_result);
    case Kind::reaches_address: return static_cast<double>(purpose.reaches_address);
    case Kind::indirect: return static_cast<double>(purpose.indirect);
    case Kind::divides: return static_cast<double>(purpose.divides);
    case Kind::fusable: return static_cast<double>(purpose.fusable);
    case Kind::combines_shared: return static_cast<double>(purpose.combines_shared);
    case Kind::combines_lanes: return static_cast<double>(purpose.combines_lanes);
    case Kind::in_routine: return static_cast<double>(purpose.in_routine);
    case Kind::loaded_factors: return purpose.loaded_factors;
    case Kind::line: return row.place ? row.place->line : 0;
    case Kind::argument: return source.argument_of(purpose);
    case Kind::unpacks: return static_cast<double>(purpose.unpacks);
    case Kind::varying_address: return static_cast<double>(purpose.varying_address);
    case Kind::retries: return static_cast<double>(purpose.retries);
    case Kind::in_main_loop: return static_cast<double>(phase == Phase::main_loop);
    case Kind::in_epilogue: return static_cast<double>(phase == Phase::epilogue);
    case Kind::result_registers: return static_cast<double>(row.decoded.writes.size());
    case Kind::pattern: return static_cast<double>(follows_pattern(term.texts.front(), row, source));
    default: return static_cast<double>(matches(term, row));
  }
}

// What one instruction adds to each sum. `numbers` holds the instruction's value for each term, except the terms that
// are defined by a formula.
std::vector<Value> parts_of(const std::vector<const Formula*>& summands, const std::vector<InstructionTerm>& terms,
                            const std::vector<double>& numbers, bool has_samples) {
  static const Value unsampled = Value::missing(Absence::not_collected, "source__samples was not collected");
  std::vector<std::optional<Value>> values(terms.size());
  const Formula::Lookup lookup = [&](std::size_t slot) -> const Value& {
    const InstructionTerm& term = terms[slot];
    if (term.kind == Kind::samples && !has_samples) return unsampled;
    if (!values[slot])
      values[slot] = term.kind == Kind::formula ? term.formula.evaluate(lookup) : Value::of(numbers[slot]);
    return *values[slot];
  };
  std::vector<Value> parts;
  parts.reserve(summands.size());
  for (const Formula* summand : summands) parts.push_back(summand->evaluate(lookup));
  return parts;
}

}  // namespace

std::map<std::string, InstructionSum> instruction_sums(const Catalog& catalog, const SourceProfile& source) {
  std::map<std::string, InstructionSum> by_name;
  std::vector<const Formula*> summands;
  std::vector<InstructionSum*> sums;
  for (const Metric& metric : catalog.metrics) {
    if (metric.kind != Metric::Kind::over_instructions) continue;
    summands.push_back(&metric.summand);
    sums.push_back(&by_name[metric.name]);
  }
  const auto& terms = catalog.instruction_terms.all;
  // Cache the results by their inputs, because unrolled code repeats a few kinds of instruction many times.
  constexpr std::size_t most_remembered = 1000;
  std::map<std::vector<double>, std::vector<Value>> remembered;
  std::vector<double> numbers(terms.size());
  for (const auto& [index, activity] : source.active_rows) {
    if (activity.executed == 0) continue;
    const Listing::Row& row = source.code->rows[index];
    const Purpose& purpose = source.code->purpose_of(index);
    const std::optional<Phase> phase = source.code->phase_of(index);
    for (std::size_t slot = 0; slot < terms.size(); ++slot)
      numbers[slot] = number_of(terms[slot], row, purpose, activity, source, phase);
    if (remembered.size() == most_remembered) remembered.clear();
    const auto [entry, fresh] = remembered.try_emplace(numbers);
    if (fresh) entry->second = parts_of(summands, terms, numbers, source.has_samples);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Value& part = entry->second[i];
      InstructionSum& sum = *sums[i];
      if (part.is_false() || part.does_not_apply() || !sum.total.present()) continue;
      sum.total = part.present() ? Value::of(sum.total.number + part.number) : part;
      sum.by_row.emplace_back(index, part.number);
      if (row.place) sum.by_line[row.line] += part.number;
    }
  }
  return by_name;
}

}  // namespace warpgauge
