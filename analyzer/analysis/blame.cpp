// The part of SourceProfile that leads from a symptom to an instruction.

#include <fmt/core.h>

#include "analysis/source_profile.hpp"
#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

// What passes through L1's texture and tag stages waits on a long scoreboard; all else on a short one.
bool is_long(const SourceProfile::Row& row) {
  return row.family != nullptr &&
         (row.family->name == "global" || row.family->name == "local" || row.family->name == "async_copy");
}

}  // namespace

std::string SourceProfile::place_text(std::size_t row, std::size_t beside) const {
  const Row& here = rows[row];
  if (!here.place) return fmt::format("offset 0x{:04x}", here.instruction->offset);
  const bool same_file = rows[beside].place && rows[beside].place->file == here.place->file;
  return same_file ? concat("line ", here.place->line)
                   : concat(Path(here.function->files[here.place->file]).filename().string(), ':', here.place->line);
}

std::optional<SourceProfile::Blame> SourceProfile::blame(std::size_t row, const std::string& stall) const {
  if ((stall != "long_scoreboard" && stall != "short_scoreboard") || !has_text) return std::nullopt;
  const FunctionCode* function = rows[row].function;
  const std::size_t first = first_row_.at(function);
  auto producers = flows_.try_emplace(function, *function).first->second.producers_of(row - first);
  if (has_counts)
    std::erase_if(producers, [&](const auto& p) { return rows[first + p.instruction].activity.executed == 0; });

  // Of those that fit the stall's kind, results count before operands, the most executed next, and then the nearest.
  const auto fit = [&](const ControlFlow::Producer& p) {
    const Row& producer = rows[first + p.instruction];
    const bool long_wait = is_long(producer) && !p.reads_operands;
    return std::tuple(long_wait == (stall == "long_scoreboard"), !p.reads_operands, producer.activity.executed);
  };
  const auto best = std::max_element(producers.begin(), producers.end(),
                                     [&](const auto& a, const auto& b) { return fit(a) < fit(b); });
  if (best == producers.end()) return std::nullopt;

  const auto named = [&](const ControlFlow::Producer& p) {
    return concat(opcode_of(rows[first + p.instruction].instruction->text), " at ",
                  place_text(first + p.instruction, row));
  };
  std::string text = concat(place_text(row, row), " waits on scoreboard ", best->scoreboard, ", set by ", named(*best),
                            best->reads_operands ? " until it has read its operands" : "");
  const auto other_kind = std::find_if(producers.begin(), producers.end(), [&](const auto& p) {
    return p.scoreboard == best->scoreboard &&
           is_long(rows[first + p.instruction]) != is_long(rows[first + best->instruction]);
  });
  if (other_kind != producers.end()) {
    text += concat("; ", named(*other_kind), " shares that scoreboard, so the label \"", replace_all(stall, "_", " "),
                   "\" may mislead");
  }
  return Blame{first + best->instruction, text};
}

Location SourceProfile::location_of(std::size_t row) const {
  const Row& here = rows[row];
  Location location{here.function->name, here.instruction->text, here.instruction->offset};
  if (here.place) {
    location.file = here.function->files[here.place->file];
    location.line = here.place->line;
    location.text = source_text(location.file, location.line);
  }
  return location;
}

// Unrolling spreads one line over many instructions, so the line is chosen first, and then its worst instruction.
template <class Score>
std::optional<std::size_t> SourceProfile::best_row(Score score) const {
  std::map<std::pair<const FunctionCode*, SourcePlace>, double> by_line;
  std::vector<double> scores;
  scores.reserve(rows.size());
  for (const Row& row : rows) {
    scores.push_back(score(row));
    if (row.place && scores.back() > 0) by_line[{row.function, *row.place}] += scores.back();
  }
  std::optional<std::size_t> best;
  const auto rank = [&](std::size_t i) {
    return std::pair(rows[i].place ? by_line[{rows[i].function, *rows[i].place}] : scores[i], scores[i]);
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (scores[i] > 0 && (!best || rank(i) > rank(*best))) best = i;
  }
  return best;
}

std::optional<Location> SourceProfile::locate(const Locator& locator) const {
  const auto [entry, fresh] = located_.try_emplace(&locator);
  if (!fresh) return entry->second;

  std::optional<std::size_t> row;
  if (!locator.excess.empty()) {
    row = best_row([&](const Row& r) {
      return locator.excess == "global_sectors" ? r.activity.excess_sectors : r.activity.excess_wavefronts;
    });
  }
  if (!row && !locator.stalls.empty()) {
    row = best_row([&](const Row& r) {
      double samples = 0;
      for (const auto& [reason, count] : r.activity.stalls) samples += contains(locator.stalls, reason) ? count : 0;
      return samples;
    });
    if (const auto cause = row ? blame(*row, locator.stalls.front()) : std::nullopt) {
      entry->second = location_of(cause->producer);
      entry->second->blame = cause->text;
      return entry->second;
    }
  }
  if (!row && (!locator.families.empty() || !locator.opcodes.empty() || locator.idle_lanes)) {
    constexpr double warp_size = 32;
    row = best_row([&](const Row& r) {
      const bool named = (r.family != nullptr && contains(locator.families, r.family->name)) ||
                         contains(locator.opcodes, opcode_of(r.instruction->text));
      if (!named && (!locator.families.empty() || !locator.opcodes.empty())) return 0.0;
      return locator.idle_lanes ? r.activity.executed * warp_size - r.activity.threads : r.activity.executed;
    });
  }
  if (row) entry->second = location_of(*row);
  return entry->second;
}

}  // namespace warpgauge
