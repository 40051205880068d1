#include "view/html/code.hpp"

#include <cmath>

#include "analysis/source/register_pressure.hpp"
#include "sass/instruction.hpp"
#include "view/activity.hpp"

namespace warpgauge {

std::size_t CodeData::listing(const Listing& code) {
  const auto [entry, fresh] = listing_of_.try_emplace(&code);
  if (!fresh) return entry->second;
  Json rows = Json::array();
  const FunctionCode* previous = nullptr;
  const RegisterPressure* pressure = code.register_pressure();
  for (const Listing::Row& row : code.rows) {
    const Instruction& instruction = *row.instruction;
    Json json{
        {"offset", instruction.offset}, {"text", instruction.text}, {"control", Control(instruction.control).text()}};
    if (pressure != nullptr) json["live"] = pressure->by_row[rows.size()];
    if (!instruction.label.empty()) json["label"] = instruction.label;
    if (std::exchange(previous, row.function) != row.function) json["function"] = row.function->name;
    if (row.place) json["place"] = {files_.add(row.function->files[row.place->file]), row.place->line};
    rows.push_back(std::move(json));
  }
  return entry->second = listings_.add(std::move(rows));
}

// Activities are most of a large page, so each is a bare list without its trailing zeros. Text 0 is the empty one.
Json CodeData::packed(const SourceProfile& source, const Activity& activity, const SourceProfile::Blame& cause) {
  constexpr double heat_steps = 1e6;
  Json list = Json::array({number_json(std::round(source.heat(activity) * heat_steps) / heat_steps),
                           number_json(activity.executed), text_index(stall_text(activity)),
                           text_index(excess_text(activity)), text_index(cause.text), cause.producer});
  while (!list.empty() && list.back() == 0) list.erase(list.size() - 1);
  return list;
}

std::size_t CodeData::text_index(const std::string& text) { return text.empty() ? 0 : texts_.add(text); }

std::size_t CodeData::profile(const SourceProfile& source) {
  const auto [entry, fresh] = profile_of_.try_emplace(&source);
  if (!fresh) return entry->second;
  Json rows = Json::array();
  for (const auto& [row, activity] : source.active_rows) {
    const auto cause = activity.samples > 0 ? source.blame(row, activity.main_stall()) : std::nullopt;
    rows.push_back(Json::array({row, packed(source, activity, cause.value_or(SourceProfile::Blame()))}));
  }
  Json lines = Json::array();
  for (const auto& [index, activity] : source.active_lines) {
    const Listing::Line& line = source.code->lines[index];
    lines.push_back({{"place", {files_.add(line.file), line.line}}, {"activity", packed(source, activity)}});
  }
  return entry->second = profiles_.add({{"listing", listing(*source.code)},
                                        {"notes", listing_notes(source)},
                                        {"sampled", source.has_samples},
                                        {"counted", source.has_counts},
                                        {"hottest", source.hot_rows(1)},
                                        {"rows", std::move(rows)},
                                        {"lines", std::move(lines)}});
}

void CodeData::move_into(Json& page, const Capture& capture) {
  page["files"] = Json::array();
  for (const Json& path : files_.items) {
    const auto text = capture.sources.find(path.get<std::string>());
    page["files"].push_back({{"path", path}, {"lines", text != capture.sources.end() ? text->second : Lines()}});
  }
  page["texts"] = std::move(texts_.items);
  page["listings"] = std::move(listings_.items);
  page["profiles"] = std::move(profiles_.items);
}

}  // namespace warpgauge
