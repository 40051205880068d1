#include "view/text/accesses.hpp"

namespace warpgauge {
namespace {

// A character for each bank, with the words that it serves, or for each sector, as high as its used part.
std::string strip_of(const LanePicture& picture) {
  std::string digits;
  std::vector<std::optional<double>> shares;
  for (const unsigned load : picture.loads) {
    digits += load == 0 ? "·" : load > 9 ? "+" : concat(load);
    shares.emplace_back(load / double{sector_size});
  }
  return picture.shows_banks ? digits : columns_of(shares);
}

}  // namespace

void print_lanes(Terminal& terminal, std::size_t indent, const std::vector<LanePicture>& pictures) {
  std::vector<Terminal::Row> rows;
  rows.reserve(pictures.size());
  for (const LanePicture& picture : pictures)
    rows.push_back({picture.title, {strip_of(picture), Tone::accent}, picture.cost});
  terminal.table(indent, "llL", rows);
  terminal.paragraph(indent, {pictures.front().shows_banks
                                  ? "One warp's request: the words that each of the 32 banks serves (+ for over 9)."
                                  : "One warp's request: each sector that it touches, filled as far as it is used.",
                              Tone::dim});
}

void print_addresses(Terminal& terminal, const LaunchReport& launch) {
  if (const AccessesView view(launch); !view.empty()) {
    terminal.line();
    terminal.paragraph(2, {"Arrays and accesses", Tone::bold});
    std::vector<Terminal::Row> rows{Terminal::header(AccessesView::array_columns)};
    for (const Strings& array : view.arrays) rows.emplace_back(array.begin(), array.end());
    if (!view.arrays.empty()) terminal.table(4, "Lrrrrr", rows);
    for (const AccessesView::Access& access : view.accesses) {
      terminal.paragraph(4, access.sentence, {access.place + "  ", Tone::accent});
      print_lanes(terminal, 6, access.pictures);
    }
  }
  if (const BlocksView view(launch); !view.blocks.empty()) {
    terminal.line();
    terminal.paragraph(2, {"Blocks", Tone::bold});
    terminal.line({"    SMs with a block, over time  ",
                   {columns_of(view.busy_shares(std::min<std::size_t>(60, terminal.width() / 2))), Tone::accent}});
    terminal.paragraph(4, view.remark);
  }
}

}  // namespace warpgauge
