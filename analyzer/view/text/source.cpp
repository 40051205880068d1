#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "analysis/source/register_pressure.hpp"
#include "sass/instruction.hpp"
#include "view/activity.hpp"
#include "view/text/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_hot_spots_printed = 5;
constexpr const char* how_to_get_lines = "No source lines: compile with -lineinfo (nvcc, NVRTC) to get them.";

// The measured columns, which every listing starts with. Those that stay empty take no room.
class Columns {
 public:
  static constexpr const char* layout = "rlrr";
  explicit Columns(const SourceProfile& source) : source_(source) {}

  [[nodiscard]] Terminal::Row header(const Strings& rest) const {
    const bool excess = source_.total.excess_sectors + source_.total.excess_wavefronts > 0;
    Strings titles{source_.has_samples ? "samples" : "", source_.has_samples ? "main stall" : "",
                   source_.has_counts ? "executed" : "", excess ? "excess" : ""};
    append(titles, rest);
    return Terminal::header(titles);
  }

  [[nodiscard]] Terminal::Row row(const Activity& activity, const Terminal::Row& rest) const {
    constexpr double hot = 0.1;
    const double share = source_.has_samples ? source_.heat(activity) : 0;
    Terminal::Row cells{{share > 0 ? format_quantity(share, "share") : "", share > hot ? Tone::warning : Tone::plain},
                        stall_text(activity),
                        activity.executed > 0 ? format_quantity(activity.executed, "") : "",
                        {excess_text(activity), Tone::warning}};
    append(cells, rest);
    return cells;
  }

 private:
  const SourceProfile& source_;
};

std::string place_of(const Listing::Line& line) { return line_name(std::string(line.file), line.line); }

std::string quoted(const Listing::Line& line) { return concat(place_of(line), "  ", trim(line.text)); }

void print_cuda(Terminal& terminal, const SourceProfile& source) {
  const RegisterPressure* pressure = source.code->register_pressure();
  const Columns columns(source);
  std::vector<Terminal::Row> rows{columns.header({pressure != nullptr ? "live" : "", "line", "source"})};
  const auto& lines = source.code->lines;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    rows.push_back(
        columns.row(source.at_line(i), {{pressure != nullptr ? std::to_string(pressure->by_line[i]) : "", Tone::dim},
                                        {place_of(lines[i]), Tone::accent},
                                        std::string(lines[i].text)}));
  }
  terminal.table(2, concat(Columns::layout, "rll"), rows);
}

void print_ptx(Terminal& terminal, const SourceProfile& source, bool with_cuda) {
  const Columns columns(source);
  std::vector<Terminal::Row> rows{columns.header({"ptx", "", with_cuda ? "source" : ""})};
  const Listing& code = *source.code;
  std::size_t index = 0;
  for (const FunctionCode* function : code.functions) {
    std::map<std::uint32_t, std::pair<Activity, const Listing::Row*>> by_line;
    for (const Instruction& instruction : function->instructions) {
      by_line[instruction.ptx_line].first.add(source.at_row(index));
      by_line[instruction.ptx_line].second = &code.rows[index++];
    }
    std::optional<std::size_t> previous;
    for (const auto& [number, text] : function->ptx) {
      const auto& [activity, origin] = by_line[number];
      const bool fresh =
          with_cuda && origin != nullptr && origin->place && std::exchange(previous, origin->line) != origin->line;
      const std::string beside = fresh ? quoted(code.lines[origin->line]) : "";
      rows.push_back(columns.row(activity, {{std::to_string(number), Tone::dim}, text, {beside, Tone::accent}}));
    }
  }
  terminal.table(2, concat(Columns::layout, "rll"), rows);
}

void print_sass(Terminal& terminal, const SourceProfile& source, bool with_cuda, bool with_ptx) {
  const RegisterPressure* pressure = source.code->register_pressure();
  const Columns columns(source);
  std::vector<Terminal::Row> rows{
      columns.header({"offset", "control", "instruction", "uses", pressure != nullptr ? "live" : "",
                      with_ptx ? "ptx" : "", with_cuda ? "source" : ""})};
  const Listing& code = *source.code;
  const Listing::Row* previous = nullptr;
  for (std::size_t index = 0; index < code.rows.size(); ++index) {
    const Listing::Row& row = code.rows[index];
    const Instruction& instruction = *row.instruction;
    const bool new_function = previous == nullptr || previous->function != row.function;
    if (new_function && code.functions.size() > 1)
      rows.push_back(columns.row({}, {"", "", {KernelName(row.function->name).brief + ":", Tone::bold}}));
    if (!instruction.label.empty())
      rows.push_back(columns.row({}, {"", "", {clipped(instruction.label, 60) + ":", Tone::dim}}));
    const bool new_line = with_cuda && row.place && (new_function || previous->place != row.place);
    const auto ptx = row.function->ptx.find(instruction.ptx_line);
    const bool new_ptx = with_ptx && ptx != row.function->ptx.end() &&
                         (new_function || previous->instruction->ptx_line != instruction.ptx_line);
    rows.push_back(columns.row(source.at_row(index),
                               {{fmt::format("{:04x}", instruction.offset), Tone::dim},
                                {Control(instruction.control).text(), Tone::dim},
                                instruction.text,
                                {join(register_kinds(instruction.text), " "), Tone::dim},
                                {pressure != nullptr ? std::to_string(pressure->by_row[index]) : "", Tone::dim},
                                new_ptx ? clipped(ptx->second, 60) : "",
                                {new_line ? quoted(code.lines[row.line]) : "", Tone::accent}}));
    previous = &row;
  }
  terminal.table(2, concat(Columns::layout, "llllrll"), rows);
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
  for (const std::size_t index : source.hot_lines(most_hot_spots_printed)) {
    const Listing::Line& line = source.code->lines[index];
    rows.push_back(without_executions(
        columns.row(source.at_line(index), {{place_of(line), Tone::accent}, std::string(trim(line.text))}),
        source.has_samples));
  }
  terminal.paragraph(4, {source.code->lines.empty() ? how_to_get_lines : "Hottest lines", Tone::dim});
  if (!source.code->lines.empty()) terminal.table(6, concat(Columns::layout, "LL"), rows);
  if (const std::string lineless = lineless_text(source); !lineless.empty()) terminal.paragraph(6, lineless);

  rows = {without_executions(columns.header({"offset", "instruction"}), source.has_samples)};
  Strings causes;
  for (const std::size_t index : source.hot_rows(most_hot_spots_printed)) {
    const auto& row = source.code->rows[index];
    rows.push_back(without_executions(
        columns.row(source.at_row(index),
                    {{fmt::format("{:04x}", row.instruction->offset), Tone::dim}, row.instruction->text}),
        source.has_samples));
    if (const auto cause = source.blame(index, source.at_row(index).main_stall()))
      causes.push_back(fmt::format("{:04x}: {}", row.instruction->offset, cause->text));
  }
  terminal.paragraph(4, {"Hottest instructions", Tone::dim});
  terminal.table(6, concat(Columns::layout, "lL"), rows);
  for (const auto& cause : causes) terminal.paragraph(6, cause);
}

void print_listing(Terminal& terminal, const SourceProfile& source, const Strings& views) {
  const bool has_ptx = std::any_of(source.code->functions.begin(), source.code->functions.end(),
                                   [](const auto* f) { return !f->ptx.empty(); });
  const bool cuda = contains(views, "cuda") && !source.code->lines.empty();
  const bool ptx = contains(views, "ptx") && has_ptx;
  for (const std::string& note : listing_notes(source)) terminal.paragraph(2, note);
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
