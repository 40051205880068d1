#include "capture/capture.hpp"

#include <algorithm>
#include <set>

namespace warpgauge {
namespace {

void add_new(Strings& to, const Strings& from) {
  std::set<std::string> known(to.begin(), to.end());
  for (const auto& item : from) {
    if (known.insert(item).second) to.push_back(item);
  }
}

}  // namespace

Values Values::from(const std::map<std::string, double>& entries) {
  Values values{std::make_shared<Strings>(keys_of(entries)), {}};
  for (const auto& entry : entries) values.numbers.push_back(entry.second);
  return values;
}

std::optional<double> Values::find(std::string_view name) const {
  const auto at = std::lower_bound(names->begin(), names->end(), name);
  if (at == names->end() || *at != name) return std::nullopt;
  return numbers[static_cast<std::size_t>(at - names->begin())];
}

void Values::merge(const Values& more) {
  if (numbers.empty()) {
    *this = more;
    return;
  }
  std::map<std::string, double> entries;
  for (const Values* values : {static_cast<const Values*>(this), &more}) {
    for (std::size_t i = 0; i < values->numbers.size(); ++i) entries.emplace((*values->names)[i], values->numbers[i]);
  }
  *this = from(entries);
}

void Launch::fail(Status worst, const Problem& why) {
  status = std::max(status, worst);
  add_once(problems, why);
}

double middle_range(std::vector<double> timings) {
  std::sort(timings.begin(), timings.end());
  const std::size_t outer = timings.size() / 4;
  return timings.empty() ? 0 : timings[timings.size() - 1 - outer] - timings[outer];
}

std::string format_shape(const KernelShape& shape) {
  const auto text = [](const Dim3& d) { return concat('(', d[0], ',', d[1], ',', d[2], ')'); };
  return concat(text(shape.grid), 'x', text(shape.block));
}

SourcePlace FunctionCode::place(const std::string& path, std::uint32_t line) {
  const auto index = static_cast<std::uint32_t>(std::find(files.begin(), files.end(), path) - files.begin());
  if (index == files.size()) files.push_back(path);
  return {index, line};
}

void Capture::note_filter(const Selection& selection) {
  if (!selection.leaves_kernels_out()) return;
  if (!filtered || !filters.empty()) filters.push_back(selection);
  filtered = true;
  has_every_kernel = false;
}

void Capture::append(Capture other) {
  const bool first = launches.empty() && devices.empty();
  if (first) filters = other.filters;
  if (filters != other.filters) filters.clear();
  filtered = filtered || other.filtered;
  has_every_kernel = (first || has_every_kernel) && other.has_every_kernel;
  has_ranges = (first || has_ranges) && other.has_ranges;
  if (tool_version.empty()) tool_version = other.tool_version;
  if (command.empty()) command = other.command;
  if (folder.empty()) folder = other.folder;
  if (program_failure.empty()) program_failure = other.program_failure;
  if (traces.empty()) traced = other.traced;
  std::move(other.traces.begin(), other.traces.end(), std::back_inserter(traces));
  add_new(sections, other.sections);
  add_new(requested_metrics, other.requested_metrics);
  for (const Problem& problem : other.problems) add_once(problems, problem);
  for (const Note& note : other.notes) add_once(notes, note);
  for (auto& launch : other.launches) {
    launch.device += static_cast<std::uint32_t>(devices.size());
    launches.push_back(std::move(launch));
  }
  devices.insert(devices.end(), other.devices.begin(), other.devices.end());
  std::set<std::pair<std::string, std::string>> known;
  for (const auto& function : functions) known.emplace(function.module, function.name);
  for (auto& function : other.functions) {
    if (!known.contains({function.module, function.name})) functions.push_back(std::move(function));
  }
  for (auto& [path, lines] : other.sources) sources[path].merge(lines);
}

}  // namespace warpgauge
