#include "options/options.hpp"

#include <unistd.h>

#include <array>

#include "base/pattern.hpp"
#include "capture/capture_file.hpp"

namespace warpgauge {
void SelectionOptions::add_names(OptionParser& parser) {
  parser.group("Choosing kernels");
  parser.list("-k,--kernel-name", "REGEX", chosen.include, false, "Only kernels whose name matches this regex");
  parser.list("--exclude", "REGEX", chosen.exclude, false, "Leave out kernels whose name matches this regex");
  parser.choice("--kernel-name-base", {"function", "demangled", "mangled"}, name_base,
                "The name that is searched (default: function)");
}

void SelectionOptions::add_places(OptionParser& parser) {
  parser.list("--devices", "N,...", devices, true, "Only launches on these devices");
  parser.list("--nvtx-include", "RANGE", chosen.nvtx_include, false,
              "Only launches inside this NVTX range: [domain@]outer/inner");
  parser.list("--nvtx-exclude", "RANGE", chosen.nvtx_exclude, false, "Leave out launches inside this NVTX range");
}

void SelectionOptions::add_all(OptionParser& parser) {
  add_names(parser);
  parser.count("-s,--launch-skip", chosen.skip, 0, "Skip this many matching launches");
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

void add_content_options(OptionParser& parser, ContentChoice& choice) {
  auto& [set, sections, metrics, rule_folders] = choice;
  parser.group("Choosing metrics");
  parser.text("--set", join(set_names, "|"), set, "A set of sections (default: detailed; full adds PC sampling)");
  parser.list("--section", "ID,...", sections, true, "Sections by identifier; see 'warpgauge list sections'");
  parser.list("--metrics,--events", "NAME,...", metrics, true,
              "Metrics, CUPTI counters or nvprof names; alone, only these are collected");
  parser.list("--rules", "DIR", rule_folders, false, "Your own metrics, sections and rules");
}

Format format_for_name(const std::string& file) {
  static const std::map<std::string, Format> by_extension{
      {".html", Format::html},   {".htm", Format::html},    {".json", Format::json}, {".csv", Format::csv},
      {".md", Format::markdown}, {".sarif", Format::sarif}, {".xml", Format::junit}};
  const auto found = by_extension.find(lower(Path(file).extension().string()));
  return found != by_extension.end() ? found->second : Format::text;
}

void OutputOptions::add_format(OptionParser& parser, const std::vector<Format>& formats) {
  offered = formats;
  Strings names;
  for (const Format one : formats) names.push_back(format_names[static_cast<std::size_t>(one)]);
  parser.choice("--format", format_names, names, format,
                "The report's format (default: by the name of --log-file, or text)");
}

void OutputOptions::add(OptionParser& parser, const std::vector<Format>& formats) {
  parser.group("Output");
  add_format(parser, formats);
  if (contains(formats, Format::csv)) parser.flag("--csv", csv, "The same as --format csv");
  parser.text("--log-file", "FILE", log_file, "Write the report to this file");
}

void OutputOptions::add_pages(OptionParser& parser) {
  const Strings pages{"details", "summary", "raw", "source"};
  parser.choice("--page", pages, pages, page, "Sections (default), findings only, every metric, or the listing");
  parser.list("--print-source", "cuda,ptx,sass", source_views, true,
              "Add the annotated listing; several views are shown side by side");
  parser.choice("--print-units", {"auto", "base"}, units, "With base, numbers in sections are not scaled");
  parser.choice("--print-summary", {"none", "per-kernel"}, summary,
                "One entry for each kernel, with the spread of its launches");
}

void OutputOptions::add_ranking(OptionParser& parser) {
  parser.choice("--by", rank_by_names, rank_by_names, rank_by,
                "What a row is (default: kernel); ranges are NVTX's, and modules PyTorch's");
  parser.count("--top", ranked_rows, 1,
               concat("Rows of the text, before the rest is summed (default: ", ranked_rows, ')'));
}

void OutputOptions::check(const OptionParser& parser, const std::vector<Path>& others) {
  const auto named = [this] { return "--format " + format_names[static_cast<std::size_t>(format)]; };
  if (csv && parser.given("--format") && format != Format::csv) throw InputError("give either --csv or " + named());
  if (csv) format = Format::csv;
  if (format == Format::text && !parser.given("--format") && !offered.empty()) {
    format = format_for_name(log_file);
    if (!contains(offered, format))
      throw InputError(
          concat("'", log_file, "' suggests ", named(), ", which this command lacks; choose a format with --format"));
  }
  if (format != Format::text) {
    parser.warn_no_effect({"--print-source", "--print-units", "--print-summary", "--top"}, "with " + named());
    if (format != Format::csv || (page != Page::raw && page != Page::details))
      parser.warn_no_effect({"--page"}, "with " + named());
  }
  if (!parser.given("-k") && !parser.given("--exclude"))
    parser.warn_no_effect({"--kernel-name-base"}, "without -k or --exclude");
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

Presentation OutputOptions::presentation(Style style) const {
  return {format, style, {page, source_views, units == "base", summary == "per-kernel"}, rank_by, ranked_rows};
}

void DiffOptions::add(OptionParser& parser) {
  parser.list("--pair", "OLD=NEW", pair_texts, false,
              "Compare two kernels of different names, each given by its name or a regex");
}

KernelPairs DiffOptions::pairs() const {
  KernelPairs pairs;
  for (const auto& text : pair_texts) {
    const Strings sides = split(text, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
      throw InputError(concat("--pair takes OLD=NEW, not '", text, "'"));
    pairs.emplace_back(Pattern(sides[0]), Pattern(sides[1]));
  }
  return pairs;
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

std::vector<Path> files_of(const Strings& paths, const Strings& rule_folders) {
  std::vector<Path> files;
  std::error_code ignored;
  std::copy_if(paths.begin(), paths.end(), std::back_inserter(files),
               [&](const auto& path) { return std::filesystem::is_regular_file(path, ignored); });
  for (const auto& folder : rule_folders) append(files, yaml_files_below(folder));
  return files;
}

}  // namespace warpgauge
