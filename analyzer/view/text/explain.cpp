#include "view/text/explain.hpp"

#include "analysis/metrics/units.hpp"

namespace warpgauge {
namespace {

void print_parts(Terminal& terminal, std::size_t indent, const std::vector<Explanation::Part>& parts) {
  std::size_t width = 0;
  for (const auto& part : parts) width = std::max(width, part.label.empty() ? 0 : part.label.size() + 2);
  for (const auto& part : parts) {
    terminal.paragraph(indent, {part.text, part.is_formula ? Tone::accent : Tone::plain},
                       {part.label + std::string(width - part.label.size(), ' '), Tone::dim});
  }
}

void print_launches(Terminal& terminal, const Explanation& explanation, const Report& report) {
  if (explanation.metrics.empty() && explanation.rule == nullptr) return;
  for (const LaunchReport& launch : report.launches) {
    terminal.line();
    terminal.paragraph(
        2, {concat('[', launch.id, "] ", launch.name->brief, "  ", format_shape(*launch.launch)), Tone::bold});
    print_parts(terminal, 4, worked_out(report.catalog, explanation, launch.for_rules()));
  }
}

std::string code(const std::string& text) { return concat('`', text, '`'); }

// Names such as __shared__ and the like would otherwise read as markup.
std::string prose(std::string text) {
  for (const char* mark : {"\\", "*", "<", "__"}) text = replace_all(text, mark, concat('\\', mark));
  return std::string(trim(text));
}

std::string table_row(const Strings& cells) {
  std::string row = "|";
  for (const auto& cell : cells) row += concat(' ', replace_all(printable(cell), "|", "\\|"), " |");
  return row + "\n";
}

std::string table_head(const Strings& titles) {
  return "\n" + table_row(titles) + table_row(Strings(titles.size(), "---"));
}

std::string meaning(const std::string& doc, const std::string& caveat) {
  return caveat.empty() ? prose(doc) : concat(prose(doc), " *Beware:* ", prose(caveat));
}

std::string entry_of(const Explanation& explanation) {
  std::string text =
      concat("\n### ", explanation.name, "\n\n**", prose(explanation.title), ".** ", prose(explanation.doc), '\n');
  for (const auto& part : explanation.parts)
    text += concat(&part == &explanation.parts.front() ? "\n" : "", "- *", part.label, ":* ",
                   part.is_formula ? code(part.text) : prose(part.text), "\n");
  return text;
}

std::string rules_reference(const Catalog& catalog) {
  std::string text = "\n## Rules\n";
  for (const Rule& rule : catalog.rules) text += entry_of(explain_rule(catalog, rule));
  text += "\n## Experiments\n";
  for (const auto& experiment : catalog.experiments) text += entry_of(explain_experiment(catalog, experiment));
  return text;
}

// The metrics are grouped by the file that defines them.
std::string metrics_reference(const Catalog& catalog) {
  std::map<std::string, std::string> tables;
  for (const Metric& metric : catalog.metrics) {
    if (metric.where.empty() || metric.is_internal) continue;
    Strings formulas;
    for (const auto& formula : formula_texts(catalog, metric)) formulas.push_back(code(formula));
    tables[Path(metric.where).stem().string()] += table_row(
        {code(metric.name), metric.unit, concat("**", prose(metric.title), ".** ", meaning(metric.doc, metric.caveat)),
         formulas.empty() ? "measured" : join(formulas, ", or else ")});
  }
  std::string text = "\n## Metrics\n";
  for (const auto& [file, rows] : tables)
    text += concat("\n### ", file, "\n", table_head({"Metric", "Unit", "Meaning", "Formula"}), rows);
  return text;
}

}  // namespace

std::string render_explanations(const std::vector<Explanation>& explanations, const Report* report, Style style) {
  Terminal terminal(style);
  for (const Explanation& explanation : explanations) {
    if (&explanation != &explanations.front()) terminal.line();
    terminal.paragraph(0, {concat(explanation.name, " (", explanation.kind, ")", explanation.title.empty() ? "" : ": ",
                                  explanation.title),
                           Tone::bold});
    if (!explanation.doc.empty()) terminal.paragraph(2, explanation.doc);
    print_parts(terminal, 2, explanation.parts);
    if (report != nullptr) print_launches(terminal, explanation, *report);
  }
  return terminal.take();
}

std::string render_reference(const Catalog& catalog) {
  std::string text =
      "# Reference\n\nThe output of `warpgauge explain --all`. `warpgauge explain NAME CAPTURE` evaluates one entry "
      "with a kernel's numbers. A name in a formula that has no entry here is an [internal](formats.md) step of a "
      "model.\n\n[Rules](#rules), [experiments](#experiments), [sections](#sections), [metrics](#metrics), "
      "[nvprof names](#nvprof-names), [opcode families](#opcode-families), [terms](#terms)\n";
  text += rules_reference(catalog) + "\n## Sections\n" + table_head({"Section", "Sets", "Shows"});
  for (const Section& section : catalog.sections)
    text += table_row({code(section.id), join(section.sets, ", "), prose(section.doc)});
  text += metrics_reference(catalog) + "\n## nvprof names\n" + table_head({"nvprof", "Today", "Note"});
  for (const auto& [name, alias] : catalog.aliases)
    text +=
        table_row({code(name), alias.metric ? code(catalog.metrics[*alias.metric].name) : "none", prose(alias.note)});
  text += "\n## Opcode families\n" + table_head({"Family", "Meaning", "Opcodes"});
  for (const Family& family : catalog.families)
    text += table_row({code(family.name), prose(family.doc), join(family.opcodes, " ")});
  text += "\n## Terms\n" + table_head({"Term", "Kind", "Meaning"});
  for (const auto& [name, term] : catalog.terms)
    text += table_row({code(name), term.kind, meaning(term.doc, term.caveat)});
  return text;
}

}  // namespace warpgauge
