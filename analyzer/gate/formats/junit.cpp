#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"

namespace warpgauge {
namespace {

std::string xml(std::string_view text) {
  std::string result = replace_all(printable(text), "&", "&amp;");
  for (const auto& [from, to] : {std::pair{"<", "&lt;"}, std::pair{">", "&gt;"}, std::pair{"\"", "&quot;"}})
    result = replace_all(result, from, to);
  return result;
}

struct Suite {
  void add(const std::string& name, const std::vector<GateItem>& items, bool unmeasured_is_error) {
    std::map<GateItem::State, std::string> lines;
    std::map<GateItem::State, const GateItem*> first;
    for (const GateItem& item : items) {
      lines[item.state] += xml(concat(item.file.empty() ? "" : concat(item.file, ':', item.line, ": "), item.message,
                                      " [", item.rule, "] ", item.advice)) +
                           "\n";
      for (const auto& way : ways_to_pass(item)) lines[item.state] += xml(way) + "\n";
      first.emplace(item.state, &item);
    }
    cases += concat("    <testcase classname=\"warpgauge\" name=\"", xml(name), "\">\n");
    if (!first.empty() && first.begin()->first <= GateItem::State::unmeasured) {
      const auto& [state, item] = *first.begin();
      const std::string element =
          state == GateItem::State::fails ? "failure" : (unmeasured_is_error ? "error" : "skipped");
      cases += concat("      <", element, " message=\"", xml(item->message),
                      element == "skipped" ? "" : "\" type=\"" + xml(item->rule), "\">", lines[GateItem::State::fails],
                      lines[GateItem::State::unmeasured], "</", element, ">\n");
      ++totals[element];
    }
    cases += "    </testcase>\n";
    ++tests;
  }

  std::string cases;
  std::size_t tests = 0;
  std::map<std::string, std::size_t> totals;
};

}  // namespace

std::string render_check_junit(const MergeGate& gate) {
  Suite suite;
  const bool unmeasured_is_error = gate.exit_code >= ExitCode::bad_input;
  for (const KernelGate& kernel : gate.kernels) suite.add(kernel.identity, kernel.items, unmeasured_is_error);
  if (!gate.general.empty()) suite.add("the run and its configuration", gate.general, unmeasured_is_error);
  std::string remarks;
  for (const Strings* texts : {&gate.warnings, &gate.notes, &gate.unused_waivers}) {
    for (const auto& text : *texts) remarks += xml(text) + '\n';
  }
  if (!remarks.empty()) suite.cases += concat("    <system-out>", remarks, "</system-out>\n");
  const std::string counts = concat("name=\"warpgauge\" tests=\"", suite.tests, "\" failures=\"",
                                    suite.totals["failure"], "\" errors=\"", suite.totals["error"], '"');
  return concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", counts, ">\n  <testsuite ", counts,
                " skipped=\"", suite.totals["skipped"], "\">\n", suite.cases, "  </testsuite>\n</testsuites>\n");
}

}  // namespace warpgauge
