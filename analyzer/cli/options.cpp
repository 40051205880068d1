#include "cli/options.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/pattern.hpp"
#include "capture/capture_file.hpp"

namespace warpgauge {
namespace {

std::size_t terminal_width(int descriptor) {
  constexpr double narrowest = 40;
  constexpr double widest = 160;
  double columns = parse_number(environment("COLUMNS").value_or("")).value_or(0);
  if (winsize size{}; columns <= 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0) columns = size.ws_col;
  return columns > 0 ? static_cast<std::size_t>(std::clamp(columns, narrowest, widest)) : Style().width;
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM").value_or("") != "dumb";
}

}  // namespace

void SelectionOptions::add_names(OptionParser& parser) {
  parser.group("Choosing kernels");
  parser.list("-k,--kernel-name", "REGEX", chosen.include, false, "Only kernels in whose name this regex is found");
  parser.list("--exclude", "REGEX", chosen.exclude, false, "No kernels in whose name this regex is found");
  parser.choice("--kernel-name-base", {"function", "demangled", "mangled"}, name_base,
                "The name that is searched (default: function)");
}

void SelectionOptions::add_places(OptionParser& parser) {
  parser.list("--devices", "N,...", devices, true, "Only launches on these devices");
  parser.list("--nvtx-include", "RANGE", chosen.nvtx_include, false,
              "Only launches inside this NVTX range: [domain@]outer/inner");
  parser.list("--nvtx-exclude", "RANGE", chosen.nvtx_exclude, false, "No launches inside this NVTX range");
}

void SelectionOptions::add_all(OptionParser& parser) {
  add_names(parser);
  parser.count("-s,--launch-skip", chosen.skip, 0, "Pass over this many matching launches");
  parser.count("-c,--launch-count", chosen.count, 1,
               "Measure this many (default: the first of each kernel, shape and arguments)");
  parser.flag("--all-launches", chosen.all_launches, "Measure every matching launch");
  parser.flag("--last", chosen.only_final, "Measure each kernel's final launch; runs the program once more to find it");
  add_places(parser);
  add_start(parser);
}

void SelectionOptions::add_for_trace(OptionParser& parser) {
  add_names(parser);
  add_places(parser);
  add_start(parser);
}

void SelectionOptions::add_start(OptionParser& parser) {
  parser.yes_no("--profile-from-start", chosen.from_start,
                "With no: only between cudaProfilerStart and cudaProfilerStop");
}

Selection SelectionOptions::selection() const {
  Selection selection = chosen;
  selection.name_base = name_base == "function" ? NameBase::function
                                                : (name_base == "demangled" ? NameBase::demangled : NameBase::mangled);
  for (const Strings* sources : {&chosen.include, &chosen.exclude}) {
    for (const auto& source : *sources) const Pattern checked(source);
  }
  for (const auto& device : devices) {
    constexpr std::size_t longest = 4;
    if (device.size() > longest || device.find_first_not_of("0123456789") != std::string::npos) {
      throw InputError(concat("--devices takes device numbers, not '", device, "'"));
    }
    selection.devices.push_back(std::stoi(device));
  }
  if (chosen.only_final && (chosen.all_launches || chosen.count > 0 || chosen.skip > 0)) {
    throw InputError("--last cannot be combined with -s, -c or --all-launches");
  }
  return selection;
}

void ContentOptions::add(OptionParser& parser) {
  parser.group("Choosing metrics");
  parser.text("--set", join(set_names, "|"), set, "A set of sections (default: detailed; full adds PC sampling)");
  parser.list("--section", "ID,...", sections, true, "Sections by identifier; see 'warpgauge list sections'");
  parser.list("--metrics,--events", "NAME,...", metrics, true,
              "Metrics, CUPTI counters or nvprof names; alone, only these are collected");
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics, sections and rules");
}

void OutputOptions::add(OptionParser& parser, const Strings& formats) {
  parser.group("Output");
  parser.choice("--format", formats, format, "The report's format (default: text)");
  if (contains(formats, "csv")) parser.flag("--csv", csv, "The same as --format csv");
  parser.text("--log-file", "FILE", log_file, "Write the report to this file");
}

void OutputOptions::add_pages(OptionParser& parser) {
  parser.choice("--page", {"details", "summary", "raw", "source"}, page,
                "Sections (default), findings only, every metric, or the listing");
  parser.list("--print-source", "cuda,ptx,sass", source_views, true,
              "Add the annotated listing; several views stand side by side");
  parser.choice("--print-units", {"auto", "base"}, units, "With base, numbers in sections are not scaled");
  parser.choice("--print-summary", {"none", "per-kernel"}, summary,
                "One entry for each kernel, with the spread of its launches");
}

void OutputOptions::check(const OptionParser& parser, const std::vector<Path>& others) {
  if (csv && parser.given("--format") && format != "csv")
    throw InputError(concat("give either --csv or --format ", format));
  if (csv) format = "csv";
  if (format != "text")
    parser.warn_of({"--print-source", "--print-units", "--print-summary"}, "with --format " + format);
  if (format != "text" && (format != "csv" || (page != "raw" && page != "details")))
    parser.warn_of({"--page"}, "with --format " + format);
  if (!parser.given("-k") && !parser.given("--exclude"))
    parser.warn_of({"--kernel-name-base"}, "without -k or --exclude");
  for (auto& view : source_views) {
    view = lower(view);
    if (!contains(Strings{"cuda", "ptx", "sass"}, view))
      throw InputError(concat("--print-source takes cuda, ptx or sass, not '", view, "'"));
  }
  log_file = log_file == "stdout" || log_file == "-"
                 ? ""
                 : (log_file == "stderr" ? "/dev/stderr" : expand_file_name(log_file));
  if (log_file.empty()) return;
  require_writable(log_file);
  require_distinct("--log-file", log_file, others);
  if (is_capture_file(log_file))
    throw InputError(concat("--log-file would replace the capture '", log_file, "'; choose another name"));
}

void require_distinct(const char* option, const Path& output, const std::vector<Path>& others) {
  std::error_code ignored;
  const auto real = [&ignored](const Path& path) { return weakly_canonical(absolute(path), ignored); };
  for (const Path& other : others) {
    if (other.empty() || is_other(status(output, ignored))) continue;
    if (real(output) != real(other) && !equivalent(output, other, ignored)) continue;
    throw InputError(
        concat(option, " would replace '", other.string(), "', which this command also uses; choose another name"));
  }
}

Style OutputOptions::style() const {
  if (!log_file.empty()) return {};
  return {terminal_width(STDOUT_FILENO),
          is_capable_terminal(STDOUT_FILENO) && environment("NO_COLOR").value_or("").empty()};
}

TextOptions OutputOptions::text_options() const {
  const std::map<std::string, Page> pages{
      {"details", Page::details}, {"summary", Page::summary}, {"raw", Page::raw}, {"source", Page::source}};
  return {pages.at(page), source_views, units == "base", summary == "per-kernel"};
}

void OutputOptions::write(const std::string& text) const {
  if (!log_file.empty()) {
    write_file(log_file, text);
  } else if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {  // a reader may leave early, as head does
    throw InputError(concat("cannot write the report: ", system_error_text()));
  }
}

std::string expand_file_name(const std::string& pattern) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      name += pattern[at];
      continue;
    }
    const char kind = ++at < pattern.size() ? pattern[at] : ' ';
    const std::size_t end = pattern.find('}', at);
    if (kind == 'h') {
      std::array<char, 256> host{};
      gethostname(host.data(), host.size() - 1);
      name += host.data();
    } else if (kind == 'p' || kind == '%') {
      name += kind == 'p' ? std::to_string(getpid()) : "%";
    } else if (pattern.compare(at, 2, "q{") == 0 && end != std::string::npos) {
      const std::string variable = pattern.substr(at + 2, end - at - 2);
      const auto value = environment(variable.c_str());
      if (!value)
        throw InputError(concat("'", pattern, "' needs the environment variable ", variable, ", which is not set"));
      name += *value;
      at = end;
    } else {
      throw InputError(concat("'", pattern, "': a file name may hold %h (host), %p (process), %q{VARIABLE} and %%"));
    }
  }
  return name;
}

Catalog load_catalog(const Strings& folders) { return Catalog::load({folders.begin(), folders.end()}); }

std::vector<Path> files_of(const Strings& paths, const Strings& rule_folders) {
  std::vector<Path> files;
  std::error_code ignored;
  std::copy_if(paths.begin(), paths.end(), std::back_inserter(files),
               [&](const auto& path) { return std::filesystem::is_regular_file(path, ignored); });
  for (const auto& folder : rule_folders) append(files, yaml_files_below(folder));
  return files;
}

ExitCode attempt(const std::function<void()>& write) {
  try {
    write();
    return ExitCode::done;
  } catch (const InputError& error) {
    say(error.what());
    return error.code();
  }
}

void say(const std::string& text) {
  show_progress("");
  write_all(STDERR_FILENO, concat("warpgauge: ", printable(text, true), '\n'));
}

// A terminal shows it in place, and a log gets a line now and then.
void show_progress(const std::string& text) {
  using Clock = std::chrono::steady_clock;
  static const bool on_terminal = is_capable_terminal(STDERR_FILENO);
  static std::string showing;
  static Clock::time_point logged = Clock::now();
  if (on_terminal && std::exchange(showing, text) != text) {
    const std::string line = clipped("warpgauge: " + printable(text), terminal_width(STDERR_FILENO) - 1);
    write_all(STDERR_FILENO, concat("\r\x1b[K", text.empty() ? "" : line, '\r'));
  } else if (!on_terminal && !text.empty() && Clock::now() - logged > std::chrono::seconds(10)) {
    logged = Clock::now();
    say(text);
  }
}

}  // namespace warpgauge
