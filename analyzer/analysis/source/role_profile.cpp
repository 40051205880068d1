#include "analysis/source/role_profile.hpp"

#include <numeric>
#include <set>

namespace warpgauge {
namespace {

using RowSet = std::set<std::size_t>;

std::vector<RoleProfile::Waiting> waits_in(const SourceProfile& source, const RowSet& rows, double samples) {
  std::map<Wait, std::map<std::size_t, double>> by_row;
  for (const auto& [row, activity] : source.active_rows) {
    if (!rows.contains(row)) continue;
    for (const auto& [stall, count] : activity.stalls) {
      if (const auto wait = source.code->wait_behind(row, stall)) by_row[wait->kind][wait->instruction] += count;
    }
  }
  std::vector<RoleProfile::Waiting> waits;
  for (const auto& [kind, counts] : by_row) {
    const auto most = std::max_element(counts.begin(), counts.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    const double sum = std::accumulate(counts.begin(), counts.end(), 0.0,
                                       [](double total, const auto& at) { return total + at.second; });
    waits.push_back({kind, sum / samples, most->first});
  }
  std::stable_sort(waits.begin(), waits.end(), [](const auto& a, const auto& b) { return a.share > b.share; });
  return waits;
}

std::optional<std::array<double, 3>> phases_in(const SourceProfile& source, const RowSet& rows, double samples) {
  std::array<double, 3> shares{};
  for (const auto& [first_row, pipeline] : source.code->pipelines()) {
    for (std::size_t at = 0; at < pipeline.phases.size() && samples > 0; ++at) {
      if (rows.contains(first_row + at))
        shares.at(static_cast<std::size_t>(pipeline.phases[at])) += source.at_row(first_row + at).samples / samples;
    }
  }
  return shares[static_cast<std::size_t>(Phase::main_loop)] > 0 ? std::optional(shares) : std::nullopt;
}

RoleProfile profile_of(const SourceProfile& source, std::string name, const RowSet& rows) {
  RoleProfile role{std::move(name)};
  std::set<std::size_t> lines;
  for (const std::size_t row : rows) {
    if (source.code->rows[row].place) lines.insert(source.code->rows[row].line);
    role.samples += source.at_row(row).samples;
  }
  role.lines.assign(lines.begin(), lines.end());
  role.waits = waits_in(source, rows, role.samples);
  role.phases = phases_in(source, rows, role.samples);
  return role;
}

}  // namespace

std::vector<RoleProfile> role_profiles(const SourceProfile& source, const Launch& launch) {
  if (source.code->pipelines().empty()) return {};
  RowSet rest;
  for (std::size_t row = 0; row < source.code->rows.size(); ++row) rest.insert(rest.end(), row);
  const double blocks = volume(launch.grid);
  std::vector<RoleProfile> profiles;
  for (const auto& [first_row, pipeline] : source.code->pipelines()) {
    for (const WarpRole& role : pipeline.roles) {
      RowSet rows;
      for (const std::size_t at : role.instructions) rows.insert(rest.extract(first_row + at));
      RoleProfile& profile = profiles.emplace_back(profile_of(source, role.name(), rows));
      profile.registers = role.registers;
      if (source.has_counts && role.entry && blocks > 0)
        profile.warps = source.at_row(first_row + *role.entry).executed / blocks;
    }
  }
  profiles.push_back(profile_of(source, profiles.empty() ? "all warps" : "common code", rest));
  return profiles;
}

std::optional<std::array<double, 3>> tensor_idle_by_phase(const std::vector<RoleProfile>& roles, const Value& busy) {
  double samples = 0;
  double before = 0;
  double after = 0;
  for (const RoleProfile& role : roles) {
    if (!role.phases) continue;
    samples += role.samples;
    before += role.samples * role.phases->front();
    after += role.samples * role.phases->back();
  }
  if (samples == 0 || !busy.present()) return std::nullopt;
  const double idle = std::max(0.0, 1 - busy.number);
  const double scale = std::min(1 / samples, idle / std::max(before + after, 1.0));
  return std::array{scale * before, std::max(0.0, idle - scale * (before + after)), scale * after};
}

}  // namespace warpgauge
