#include "view/accesses.hpp"

#include <set>

#include "analysis/metrics/address_facts.hpp"
#include "analysis/metrics/units.hpp"
#include "analysis/source/access_text.hpp"

namespace warpgauge {
namespace {

using Access = AccessProfile::Access;

constexpr unsigned bytes_of_a_bank = 4, all_banks = 32;

LanePicture sector_picture(const char* title, const LaneAddresses& addresses, unsigned width) {
  std::map<std::uint64_t, std::set<std::uint64_t>> by_sector;
  for (const auto& address : addresses) {
    if (address) by_sector[*address / sector_size].insert(*address);
  }
  LanePicture picture{title, counted(by_sector.size(), "sector")};
  for (const auto& [sector, used] : by_sector)
    picture.loads.push_back(std::min(sector_size, static_cast<unsigned>(used.size()) * width));
  for (unsigned lane = 0; lane < addresses.size(); ++lane) {
    if (const auto& address = addresses.at(lane))
      picture.lanes.push_back(
          {lane, static_cast<unsigned>(std::distance(by_sector.begin(), by_sector.find(*address / sector_size)))});
  }
  return picture;
}

// A wide access is served in groups of lanes, of which the busiest is drawn.
LanePicture bank_picture(const char* title, const LaneAddresses& addresses, const AccessRecord& record) {
  const Wavefronts wavefronts = wavefronts_of(addresses, record);
  LanePicture picture{title, counted(wavefronts.actual, "wavefront"), true, {}, std::vector<unsigned>(all_banks)};
  if (wavefronts.group < addresses.size())
    picture.cost += concat("; lanes ", wavefronts.busiest_first, " to ",
                           wavefronts.busiest_first + wavefronts.group - 1, " are drawn");
  std::set<std::uint64_t> words;
  for (unsigned lane = wavefronts.busiest_first; lane < wavefronts.busiest_first + wavefronts.group; ++lane) {
    if (!addresses.at(lane)) continue;
    const std::uint64_t first = *addresses.at(lane) / bytes_of_a_bank;
    picture.lanes.push_back({lane, static_cast<unsigned>(first % all_banks)});
    for (std::uint64_t word = first; word < first + std::max(1U, record.width / bytes_of_a_bank); ++word) {
      if (words.insert(word).second || (record.reads && record.writes)) ++picture.loads[word % all_banks];
    }
  }
  return picture;
}

std::vector<LanePicture> pictures_of(const AccessProfile& profile, const Access& access) {
  const AccessRecord& record = *access.record;
  LaneAddresses addresses = lane_addresses(*access.pattern.example);
  if (record.space == Space::shared) {
    std::vector pictures{bank_picture("recorded", addresses, record)};
    const TileAdvice& advice = profile.advice_for(access);
    if (const auto& layout = advice.padded ? advice.padded : advice.swizzled)
      pictures.push_back(bank_picture(advice.padded ? "padded" : "swizzled", layout->apply(addresses), record));
    return pictures;
  }
  std::vector pictures{sector_picture("recorded", addresses, record.width)};
  if (access.pattern.kind == AccessPattern::gather) return pictures;
  std::map<std::uint64_t, std::uint64_t> moved;
  for (auto& address : addresses) {
    if (address) address = moved.try_emplace(*address, moved.size() * record.width).first->second;
  }
  pictures.push_back(sector_picture("coalesced", addresses, record.width));
  return pictures;
}

// The worst access of each of the source lines with the most excess.
std::vector<const Access*> worst_accesses(const SourceProfile& source, Space space) {
  constexpr std::size_t most_lines = 3;
  constexpr double least_share = 0.05;  // of all sectors or wavefronts
  struct Line {
    double excess = 0;
    const Access* worst = nullptr;
  };
  std::map<std::size_t, Line> by_line;
  double all = 0;
  for (const Access& access : source.accesses->accesses) {
    if (access.record->space != space || access.pattern.example == nullptr) continue;
    Line& line = by_line[source.code->rows[access.row].line];
    if (line.worst == nullptr || access.excess > line.worst->excess) line.worst = &access;
    line.excess += static_cast<double>(access.excess);
    all += static_cast<double>(access.ideal + access.excess);
  }
  std::multimap<double, const Access*, std::greater<>> ranked;
  for (const auto& [index, line] : by_line) {
    if (line.excess > least_share * all) ranked.emplace(line.excess, line.worst);
  }
  std::vector<const Access*> worst;
  for (const auto& [excess, access] : ranked) {
    if (worst.size() < most_lines) worst.push_back(access);
  }
  return worst;
}

Strings array_row(const AccessProfile& profile, const AccessProfile::Array& array) {
  const auto bytes = [](double count) { return count > 0 ? format_quantity(count, "byte") : ""; };
  const std::string tensor = profile.tensor_of(array.argument);
  return {concat(replace_all(argument_text(profile, array.argument), "`", ""), tensor.empty() ? "" : ": ", tensor),
          bytes(array.loaded),
          bytes(array.read),
          array.read > 0 && array.loaded >= 1.01 * array.read ? format_quantity(array.loaded / array.read, "x") : "",
          bytes(array.stored),
          bytes(array.written)};
}

}  // namespace

AccessesView::AccessesView(const LaunchReport& launch) {
  if (!launch.source || !launch.source->accesses) return;
  const AccessProfile& profile = *launch.source->accesses;
  for (const AccessProfile::Array& array : profile.arrays) arrays.push_back(array_row(profile, array));
  for (const Space space : {Space::global, Space::shared}) {
    for (const auto* access : worst_accesses(*launch.source, space))
      accesses.push_back({access->row, launch.source->code->place_text(access->row), access_sentence(profile, *access),
                          pictures_of(profile, *access)});
  }
}

BlocksView::BlocksView(const LaunchReport& launch) {
  const auto is_about_blocks = [](const Finding& finding) { return finding.rule->location.blocks; };
  if (!launch.launch->addresses || std::none_of(launch.findings.begin(), launch.findings.end(), is_about_blocks))
    return;
  blocks = launch.launch->addresses->blocks;
  if (blocks.empty()) return;
  sms = launch.device->facts.find("device__attribute_multiprocessor_count").value_or(1);
  std::vector<double> lengths;
  for (const BlockRun& block : blocks) {
    span = std::max(span, static_cast<double>(block.end));
    lengths.push_back(static_cast<double>(block.end - block.start));
  }
  const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
  remark = concat("In a run of ", format_time(span), ", its ", counted(blocks.size(), "block"), " took from ",
                  format_time(*shortest), " to ", format_time(*longest), ", with a median of ",
                  format_time(median(lengths)), '.');
}

std::vector<std::optional<double>> BlocksView::busy_shares(std::size_t parts) const {
  const double step = std::max(span, 1.0) / static_cast<double>(parts);
  std::vector<std::optional<double>> shares(parts, 0.0);
  for (const auto& [sm, times] : busy_times({blocks.begin(), blocks.end()})) {
    for (const BlockRun& time : times) {
      for (std::size_t part = 0; part < parts; ++part) {
        const double from = std::max(static_cast<double>(time.start), step * static_cast<double>(part));
        const double to = std::min(static_cast<double>(time.end), step * static_cast<double>(part + 1));
        shares[part] = shares[part].value_or(0) + std::max(0.0, to - from) / step / sms;
      }
    }
  }
  return shares;
}

}  // namespace warpgauge
