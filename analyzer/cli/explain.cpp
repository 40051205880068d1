#include "view/text/explain.hpp"

#include "cli/commands.hpp"
#include "collect/cupti/host/host.hpp"
#include "service/saved.hpp"

namespace warpgauge {
namespace {

// The capture's chips are asked first, since a description can differ between chips.
CounterLookup describe_counter(const std::string& base_name, const Capture& capture) {
  Strings chips;
  for (const DeviceInfo& device : capture.devices) chips.push_back(device.chip);
  try {
    for (const auto& chip : known_chips()) chips.push_back(chip);
  } catch (const Error&) {
    return {};
  }
  CounterLookup lookup;
  for (const auto& name : chips) {
    try {
      const auto chip = open_chip(name);
      if (const auto description = chip->describe(base_name)) return {description->text};
      for (auto& other : chip->base_names()) lookup.other_names.push_back(std::move(other));
    } catch (const Error&) {
      continue;  // CUPTI lists chips that it cannot open
    }
  }
  std::sort(lookup.other_names.begin(), lookup.other_names.end());
  lookup.other_names.erase(std::unique(lookup.other_names.begin(), lookup.other_names.end()), lookup.other_names.end());
  return lookup;
}

}  // namespace

ExitCode run_explain(const Strings& arguments) {
  OptionParser parser =
      command_parser("explain [OPTIONS] NAME [CAPTURE...]",
                     "Says what a metric, counter, suffix, stall reason, pipe, rule, section, SASS opcode, term or "
                     "nvprof name means and how it misleads. With a capture, it fills in each kernel's numbers.");
  SelectionOptions selection;
  Strings folders;
  bool all = false;
  selection.add_names(parser);
  parser.list("--rules", "DIR", folders, false, "Your own metrics, sections and rules");
  parser.flag("--all", all, "Print the whole reference, as Markdown");
  auto [words, rest] = parser.parse(arguments);
  append(words, rest);
  if (all != words.empty())
    throw InputError("explain takes either a name, as in 'warpgauge explain occupancy.achieved', or --all");

  if (words.size() < 2) parser.warn_no_effect({"-k", "--exclude", "--kernel-name-base"}, "without a capture");
  Catalog catalog = load_catalog(folders);
  const OutputOptions output;
  if (all) {
    write_output(output, render_reference(catalog));
    return ExitCode::done;
  }
  const Strings paths(words.begin() + 1, words.end());
  const Capture capture = paths.empty() ? Capture() : load_captures(paths, selection.selection());
  if (!paths.empty() && capture.launches.empty()) throw MeasureError(join(texts_of(capture.problems), " "));
  const auto explanations =
      explain(catalog, words[0], [&capture](const std::string& name) { return describe_counter(name, capture); });
  const Report report(catalog, capture, Contents());
  write_output(output, render_explanations(explanations, paths.empty() ? nullptr : &report, style_of(output)));
  return ExitCode::done;
}

}  // namespace warpgauge
