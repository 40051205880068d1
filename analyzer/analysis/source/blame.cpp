// The part of SourceProfile that leads from a symptom to an instruction.

#include "analysis/source/register_pressure.hpp"
#include "analysis/source/source_profile.hpp"

namespace warpgauge {
namespace {

// Whether the instruction goes through L1TEX, so that waiting for it is a long-scoreboard stall. Waiting for any other
// instruction is a short-scoreboard stall.
bool is_long(const Listing::Row& row) {
  return row.family != nullptr &&
         (row.family->name == "global" || row.family->name == "local" || row.family->name == "async_copy");
}

std::map<std::size_t, double> line_scores(const Listing& code,
                                          const std::vector<std::pair<std::size_t, double>>& by_row) {
  std::map<std::size_t, double> by_line;
  for (const auto& [row, points] : by_row) {
    if (code.rows[row].place) by_line[code.rows[row].line] += points;
  }
  return by_line;
}

}  // namespace

std::optional<SourceProfile::Blame> SourceProfile::blame(std::size_t row, const std::string& stall) const {
  if ((stall != "long_scoreboard" && stall != "short_scoreboard") || !code->has_text) return std::nullopt;
  const auto& rows = code->rows;
  auto producers = code->producers_of(row);
  if (has_counts) std::erase_if(producers, [&](const auto& p) { return at_row(p.instruction).executed == 0; });

  // Rank the candidate producers. Prefer one that matches the stall type (long or short), then a wait for a result over
  // a wait for operands to be read, then the most executed. The nearest wins a tie.
  const auto fit = [&](const ControlFlow::Producer& p) {
    const bool long_wait = is_long(rows[p.instruction]) && !p.reads_operands;
    return std::tuple(long_wait == (stall == "long_scoreboard"), !p.reads_operands, at_row(p.instruction).executed);
  };
  const auto best = std::max_element(producers.begin(), producers.end(),
                                     [&](const auto& a, const auto& b) { return fit(a) < fit(b); });
  if (best == producers.end()) return std::nullopt;

  const auto named = [&](const ControlFlow::Producer& p) {
    return concat(rows[p.instruction].decoded.opcode, " at ", code->place_text(p.instruction, row));
  };
  std::string text = concat(code->place_text(row, row), " waits on scoreboard ", best->scoreboard, ", set by ",
                            named(*best), best->reads_operands ? " until it has read its operands" : "");
  const auto other_kind = std::find_if(producers.begin(), producers.end(), [&](const auto& p) {
    return p.scoreboard == best->scoreboard && is_long(rows[p.instruction]) != is_long(rows[best->instruction]);
  });
  if (other_kind != producers.end()) {
    text += concat("; ", named(*other_kind), " shares that scoreboard, so the label \"", replace_all(stall, "_", " "),
                   "\" may mislead");
  }
  return Blame{best->instruction, text};
}

template <class Score>
SourceProfile::Scores SourceProfile::scores_of(Score score) const {
  Scores scores;
  for (const auto& [index, activity] : active_rows) {
    if (const double points = score(code->rows[index], activity); points > 0) scores.emplace_back(index, points);
  }
  return scores;
}

// Moves the scores of math-library subroutines to their call sites, in proportion to how often each call ran. The
// compiler attributes such subroutines to the kernel's last line, which would be misleading.
SourceProfile::Scores SourceProfile::at_callers(const Scores& scores) const {
  std::map<std::size_t, double> by_row;
  for (const auto& [row, points] : scores) {
    const std::vector<std::size_t> callers = code->callers_of(row);
    double calls = 0;
    for (const std::size_t caller : callers) calls += at_row(caller).threads;
    if (calls == 0) {
      by_row[row] += points;
      continue;
    }
    for (const std::size_t caller : callers) by_row[caller] += points * at_row(caller).threads / calls;
  }
  return {by_row.begin(), by_row.end()};
}

// Unrolling spreads one line over many instructions, so the line is chosen first, and then its worst instruction.
std::optional<std::size_t> SourceProfile::best_row(const Scores& scores) const {
  std::map<std::size_t, double> by_line = line_scores(*code, scores);
  const auto rank = [&](const std::pair<std::size_t, double>& scored) {
    const Listing::Row& row = code->rows[scored.first];
    return std::pair(row.place ? by_line[row.line] : scored.second, scored.second);
  };
  const auto best =
      std::max_element(scores.begin(), scores.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return best != scores.end() && best->second > 0 ? std::optional(best->first) : std::nullopt;
}

std::optional<Location> SourceProfile::best_location(const Scores& where_counted) const {
  constexpr double peer_share = 0.6;
  constexpr std::size_t most_peers = 2;
  const Scores scores = at_callers(where_counted);
  const auto row = best_row(scores);
  if (!row) return std::nullopt;
  Location location = code->location_of(*row);
  if (!code->rows[*row].place) return location;
  std::map<std::size_t, double> by_line = line_scores(*code, scores);
  const double most = by_line.extract(code->rows[*row].line).mapped();
  while (!by_line.empty() && location.peers.size() < most_peers) {
    const auto next = std::max_element(by_line.begin(), by_line.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    if (next->second < peer_share * most) break;
    const Listing::Line& line = code->lines[next->first];
    location.peers.push_back({std::string(line.file), std::string(line.text), line.line});
    by_line.erase(next);
  }
  return location;
}

std::map<std::size_t, double> SourceProfile::by_line(const Scores& where_counted) const {
  return line_scores(*code, at_callers(where_counted));
}

std::optional<Location> SourceProfile::locate_line(std::size_t line) const {
  return best_location(scores_of([line](const Listing::Row& row, const Activity& activity) {
    return row.place && row.line == line ? activity.executed : 0;
  }));
}

std::optional<Location> SourceProfile::locate(const Locator& locator) const {
  const auto [entry, fresh] = located_.try_emplace(&locator);
  std::optional<Location>& place = entry->second;
  if (!fresh) return place;

  if (locator.serialising_call) {
    for (const auto& [first_row, pipeline] : code->pipelines()) {
      if (!place && pipeline.serialises_wgmma && pipeline.first_call)
        place = code->location_of(first_row + *pipeline.first_call);
    }
  }
  const Metric* metric = locator.metric ? &catalog_->metrics[*locator.metric] : nullptr;
  if (!place && metric != nullptr && metric->kind == Metric::Kind::over_instructions && has_counts && code->has_text)
    place = best_location(sum_of(*metric).by_row);
  if (!place && !locator.excess.empty()) {
    place = best_location(scores_of([&](const Listing::Row& /*row*/, const Activity& activity) {
      return locator.excess == "global_sectors" ? activity.excess_sectors : activity.excess_wavefronts;
    }));
  }
  if (!place && !locator.stalls.empty()) {
    const Scores stalled = scores_of([&](const Listing::Row& /*row*/, const Activity& activity) {
      double samples = 0;
      for (const auto& [reason, count] : activity.stalls) samples += contains(locator.stalls, reason) ? count : 0;
      return samples;
    });
    const auto row = best_row(stalled);
    const auto cause = row ? blame(*row, locator.stalls.front()) : std::nullopt;
    place = cause ? code->location_of(cause->producer) : best_location(stalled);
    if (cause) place->blame = cause->text;
  }
  if (!place && (!locator.families.empty() || !locator.opcodes.empty() || locator.idle_lanes)) {
    constexpr double warp_size = 32;
    place = best_location(scores_of([&](const Listing::Row& row, const Activity& activity) {
      const bool named = (row.family != nullptr && contains(locator.families, row.family->name)) ||
                         contains(locator.opcodes, row.decoded.opcode);
      if (!named && (!locator.families.empty() || !locator.opcodes.empty())) return 0.0;
      return locator.idle_lanes ? activity.executed * warp_size - activity.threads : activity.executed;
    }));
  }
  if (locator.live_registers && place && code->has_text) place->blame = code->register_pressure()->peak_text;
  return place;
}

}  // namespace warpgauge
