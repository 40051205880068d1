#include <fmt/core.h>

#include "analysis/units.hpp"
#include "render/text.hpp"
#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_hot_spots = 5;
constexpr const char* how_to_get_lines = "No source lines: compile with -lineinfo (nvcc, NVRTC) to get them.";

std::string count_text(double count) { return count > 0 ? format_quantity(count, "") : ""; }

std::string excess_text(const Activity& activity) {
  Strings parts;
  if (activity.excess_sectors > 0) parts.push_back(format_quantity(activity.excess_sectors, "sector"));
  if (activity.excess_wavefronts > 0) parts.push_back(format_quantity(activity.excess_wavefronts, "wavefront"));
  return join(parts, ", ");
}

// The measured columns, which every listing starts with. Those that stay empty take no room.
class Columns {
 public:
  static constexpr const char* layout = "rlrr";
  explicit Columns(const SourceProfile& source) : source_(source) {}

  [[nodiscard]] Terminal::Row header(const Strings& rest) const {
    const bool excess = source_.total.excess_sectors + source_.total.excess_wavefronts > 0;
    Strings titles{source_.has_samples ? "samples" : "", source_.has_samples ? "main stall" : "",
                   source_.has_counts ? "executed" : "", excess ? "excess" : ""};
    titles.insert(titles.end(), rest.begin(), rest.end());
    return Terminal::header(titles);
  }

  [[nodiscard]] Terminal::Row row(const Activity& activity, const Terminal::Row& rest) const {
    constexpr double hot = 0.1;
    const double share = source_.has_samples ? source_.heat(activity) : 0;
    Terminal::Row cells{{share > 0 ? format_quantity(share, "share") : "", share > hot ? Tone::warning : Tone::plain},
                        replace_all(activity.main_stall(), "_", " "),
                        count_text(activity.executed),
                        {excess_text(activity), Tone::warning}};
    cells.insert(cells.end(), rest.begin(), rest.end());
    return cells;
  }

 private:
  const SourceProfile& source_;
};

std::string place_of(const SourceProfile::Row& row) {
  return row.place ? concat(file_name(row.function->files[row.place->file]), ':', row.place->line) : "";
}

void print_cuda(Terminal& terminal, const SourceProfile& source) {
  const Columns columns(source);
  std::vector<Terminal::Row> rows{columns.header({"line", "source"})};
  for (const auto& line : source.lines) {
    rows.push_back(
        columns.row(line.activity, {{concat(file_name(line.file), ':', line.line), Tone::accent}, line.text}));
  }
  terminal.table(2, concat(Columns::layout, "ll"), rows);
}

void print_ptx(Terminal& terminal, const SourceProfile& source, bool with_cuda) {
  const Columns columns(source);
  std::vector<Terminal::Row> rows{columns.header({"ptx", "", with_cuda ? "source" : ""})};
  for (const FunctionCode* function : source.functions) {
    std::map<std::uint32_t, std::pair<Activity, const SourceProfile::Row*>> by_line;
    for (const auto& row : source.rows) {
      if (row.function != function) continue;
      by_line[row.instruction->ptx_line].first.add(row.activity);
      by_line[row.instruction->ptx_line].second = &row;
    }
    std::string previous;
    for (const auto& [number, text] : function->ptx) {
      const auto& [activity, origin] = by_line[number];
      const bool fresh = with_cuda && origin != nullptr && origin->place &&
                         std::exchange(previous, place_of(*origin)) != place_of(*origin);
      const std::string beside =
          fresh ? concat(previous, "  ",
                         trim(source.source_text(function->files[origin->place->file], origin->place->line)))
                : "";
      rows.push_back(columns.row(activity, {{std::to_string(number), Tone::dim}, text, {beside, Tone::accent}}));
    }
  }
  terminal.table(2, concat(Columns::layout, "rll"), rows);
}

void print_sass(Terminal& terminal, const SourceProfile& source, bool with_cuda, bool with_ptx) {
  const Columns columns(source);
  std::vector<Terminal::Row> rows{
      columns.header({"offset", "control", "instruction", "uses", with_ptx ? "ptx" : "", with_cuda ? "source" : ""})};
  const SourceProfile::Row* previous = nullptr;
  for (const auto& row : source.rows) {
    const Instruction& instruction = *row.instruction;
    const bool new_function = previous == nullptr || previous->function != row.function;
    if (new_function && source.functions.size() > 1)
      rows.push_back(columns.row({}, {"", "", {KernelName(row.function->name).brief + ":", Tone::bold}}));
    if (!instruction.label.empty())
      rows.push_back(columns.row({}, {"", "", {clipped(instruction.label, 60) + ":", Tone::dim}}));
    const bool new_line = with_cuda && row.place && (new_function || previous->place != row.place);
    const auto ptx = row.function->ptx.find(instruction.ptx_line);
    const bool new_ptx = with_ptx && ptx != row.function->ptx.end() &&
                         (new_function || previous->instruction->ptx_line != instruction.ptx_line);
    rows.push_back(
        columns.row(row.activity,
                    {{fmt::format("{:04x}", instruction.offset), Tone::dim},
                     {Control(instruction.control).text(), Tone::dim},
                     instruction.text,
                     {join(register_kinds(instruction.text), " "), Tone::dim},
                     new_ptx ? clipped(ptx->second, 60) : "",
                     {new_line ? concat(place_of(row), "  ",
                                        trim(source.source_text(row.function->files[row.place->file], row.place->line)))
                               : "",
                      Tone::accent}}));
    previous = &row;
  }
  terminal.table(2, concat(Columns::layout, "llllll"), rows);
}

}  // namespace

void print_hot_spots(Terminal& terminal, const SourceProfile& source, const Launch& launch) {
  if (launch.samples && launch.samples->runs > 1)
    terminal.paragraph(4, concat("The samples come from ", counted(launch.samples->runs, "run"), " of the kernel."));
  const Columns columns(source);
  const auto without_executions = [](Terminal::Row row, bool drop) {
    if (drop) row[2].text.clear();
    return row;
  };
  std::vector<Terminal::Row> rows{without_executions(columns.header({"line", "source"}), source.has_samples)};
  for (const auto* line : source.hot_lines(most_hot_spots)) {
    rows.push_back(without_executions(
        columns.row(line->activity,
                    {{concat(file_name(line->file), ':', line->line), Tone::accent}, std::string(trim(line->text))}),
        source.has_samples));
  }
  terminal.paragraph(4, {source.lines.empty() ? how_to_get_lines : "Hottest lines", Tone::dim});
  if (!source.lines.empty()) terminal.table(6, concat(Columns::layout, "LL"), rows);

  rows = {without_executions(columns.header({"offset", "instruction"}), source.has_samples)};
  Strings causes;
  for (const std::size_t index : source.hot_rows(most_hot_spots)) {
    const auto& row = source.rows[index];
    rows.push_back(without_executions(
        columns.row(row.activity, {{fmt::format("{:04x}", row.instruction->offset), Tone::dim}, row.instruction->text}),
        source.has_samples));
    if (const auto cause = source.blame(index, row.activity.main_stall()))
      causes.push_back(fmt::format("{:04x}: {}", row.instruction->offset, cause->text));
  }
  terminal.paragraph(4, {"Hottest instructions", Tone::dim});
  terminal.table(6, concat(Columns::layout, "lL"), rows);
  for (const auto& cause : causes) terminal.paragraph(6, cause);
}

void print_listing(Terminal& terminal, const SourceProfile& source, const Strings& views) {
  const bool has_ptx =
      std::any_of(source.functions.begin(), source.functions.end(), [](const auto* f) { return !f->ptx.empty(); });
  const bool cuda = contains(views, "cuda") && !source.lines.empty();
  const bool ptx = contains(views, "ptx") && has_ptx;
  terminal.line();
  if (contains(views, "cuda") && !cuda) terminal.paragraph(2, how_to_get_lines);
  if (contains(views, "ptx") && !ptx)
    terminal.paragraph(2, "No PTX was recorded: it takes -lineinfo, and nvdisasm where the program is profiled.");
  if (contains(views, "sass") || (!cuda && !ptx)) {
    print_sass(terminal, source, cuda, ptx);
  } else if (ptx) {
    print_ptx(terminal, source, cuda);
  } else {
    print_cuda(terminal, source);
  }
}

}  // namespace warpgauge
