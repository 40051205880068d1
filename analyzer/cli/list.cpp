#include "cli/commands.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

using Rows = std::vector<Terminal::Row>;

Rows counter_rows(std::string chips) {
  if (chips.empty()) {
    if (why_no_gpu(GpuProbe::starting_cuda))
      throw InputError("there is no GPU to ask; name a chip, as in --chips gh100 ('warpgauge list chips' lists them)");
    chips = list_devices().at(0).chip;
  }
  Rows rows;
  for (const auto& name : split(chips, ',')) {
    const auto chip = open_chip(name);
    rows.push_back(
        Terminal::header({concat("counter of ", name, " (add a suffix such as .sum)"), "unit", "description"}));
    for (const auto& counter : chip->base_names()) {
      const auto description = chip->describe(counter).value_or(ChipCounters::Description());
      rows.push_back({counter, description.unit, description.text});
    }
  }
  return rows;
}

Rows catalog_rows(const Catalog& catalog, const std::string& subject) {
  Rows rows;
  if (subject == "sets") {
    rows.push_back(Terminal::header({"set", "", "sections"}));
    for (const auto& set : set_names) {
      Strings ids;
      for (const Section& section : catalog.sections) {
        if (contains(section.sets, set)) ids.push_back(section.id);
      }
      rows.push_back({set, set == "detailed" ? "(default)" : "", join(ids, ", ")});
    }
  } else if (subject == "sections") {
    rows.push_back(Terminal::header({"section", "sets", "shows"}));
    for (const Section& section : catalog.sections) rows.push_back({section.id, join(section.sets, ","), section.doc});
  } else if (subject == "rules") {
    rows.push_back(Terminal::header({"rule", "severity", "title"}));
    for (const Rule& rule : catalog.rules)
      rows.push_back({rule.id, severity_names[static_cast<std::size_t>(rule.severity)], rule.title});
  } else if (subject == "experiments") {
    rows.push_back(Terminal::header({"experiment", "", "times the kernel"}));
    for (const auto& experiment : catalog.experiments) rows.push_back({experiment.id, "", experiment.title});
  } else {
    rows.push_back(Terminal::header({"metric", "unit", "title"}));
    for (const Metric& metric : catalog.metrics) {
      if (!metric.where.empty() && !metric.is_internal) rows.push_back({metric.name, metric.unit, metric.title});
    }
  }
  return rows;
}

}  // namespace

ExitCode run_list(const Strings& arguments) {
  const Strings subjects{"sets", "sections", "rules", "experiments", "metrics", "counters", "chips"};
  OptionParser parser = command_parser(concat("list (", join(subjects, "|"), ") [OPTIONS]"),
                                       "Lists what can be asked for. 'warpgauge explain NAME' tells more about one.");
  Strings folders;
  std::string chips;
  parser.list("--rules", "DIR", folders, false, "Your own metrics, sections and rules");
  parser.text("--chips,--chip", "CHIP,...", chips, "For counters: the chip, such as gh100 (default: this machine's)");
  const Strings words = parser.parse(arguments).positional;
  if (words.size() != 1 || !contains(subjects, words[0])) {
    throw InputError(
        concat("list takes one of ", join(subjects, ", "), words.empty() ? "" : did_you_mean(words[0], subjects)));
  }
  if (words[0] != "counters") parser.warn_no_effect({"--chips"}, "on a list of " + words[0]);
  if (words[0] == "counters" || words[0] == "chips") parser.warn_no_effect({"--rules"}, "on a list of " + words[0]);
  const OutputOptions output;
  Terminal terminal(style_of(output));
  if (words[0] == "chips") {
    terminal.paragraph(0, join(known_chips(), " "));
  } else {
    terminal.table(0, "lll",
                   words[0] == "counters" ? counter_rows(chips) : catalog_rows(load_catalog(folders), words[0]));
  }
  write_output(output, terminal.take());
  return ExitCode::done;
}

}  // namespace warpgauge
