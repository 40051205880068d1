// The gate as SARIF 2.1.0.

#include <nlohmann/json.hpp>

#include "gate/formats/formats.hpp"
#include "gate/formats/parts.hpp"
#include "view/json/parts.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

using Json = nlohmann::json;

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    uri += (byte < 128 && std::isalnum(byte) != 0) || contains(std::string_view("/-._~"), c)
               ? std::string(1, c)
               : "%" + hex_text(0x100U | byte).substr(1);
  }
  return uri;
}

// In SARIF, brackets make links and braces placeholders.
Json sarif_text(Strings lines) {
  for (auto& line : lines) line = printable(line);
  std::string text = join(lines, "\n");
  for (const auto& [from, to] : {std::pair{"\\", "\\\\"}, std::pair{"[", "\\["}, std::pair{"]", "\\]"},
                                 std::pair{"{", "{{"}, std::pair{"}", "}}"}}) {
    text = replace_all(text, from, to);
  }
  return {{"text", text}};
}

// GitHub rejects a result without a file, so an item that has none is placed in `anchor`.
Json sarif_result(const GateItem& item, const KernelGate* kernel, const std::string& anchor,
                  std::map<std::string, int>& occurrences) {
  const std::string name = kernel != nullptr ? kernel->label() + ": " : "";
  Strings sentences{name + item.message};
  if (!item.advice.empty()) sentences.push_back(item.advice);
  append(sentences, ways_to_pass(item));
  Json result{{"ruleId", item.rule},
              {"level", item.severity == Severity::info ? "note" : severity_name(item.severity)},
              {"message", sarif_text(sentences)}};
  const std::string& file = item.file.empty() ? anchor : item.file;
  Json location{
      {"physicalLocation",
       {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", {{"startLine", std::max(item.line, 1U)}}}}}};
  if (!file.starts_with('/')) location["physicalLocation"]["artifactLocation"]["uriBaseId"] = "%SRCROOT%";
  if (kernel != nullptr) {
    location["logicalLocations"] = Json::array({{{"fullyQualifiedName", kernel->identity}, {"kind", "function"}}});
    result["partialFingerprints"]["kernelAndRule/v1"] = hex_text(hash_bytes(kernel->identity + item.rule));
  }
  // GitHub reads only this fingerprint. It depends on the kernel and not on the line, so an alert survives edits to its
  // line.
  const std::string hash = hex_text(hash_bytes((kernel != nullptr ? kernel->identity : item.message) + item.rule));
  result["partialFingerprints"]["primaryLocationLineHash"] = concat(hash, ':', ++occurrences[hash]);
  result["locations"] = Json::array({location});
  if (!item.waiver.empty()) result["properties"] = {{"waiver", item.waiver}, {"accept", item.accept}};
  return result;
}

Json sarif_rule(const std::string& id, const std::string& title, const std::string& description,
                const std::string& help) {
  return {{"id", id},
          {"shortDescription", sarif_text({title})},
          {"fullDescription", sarif_text({description})},
          {"help", sarif_text({description, help})}};
}

Json sarif_invocation(const MergeGate& gate) {
  Json notifications = Json::array();
  for (const auto& [level, texts] : {std::pair{"warning", &gate.warnings}, std::pair{"note", &gate.notes},
                                     std::pair{"note", &gate.unused_waivers}}) {
    for (const auto& text : *texts) notifications.push_back({{"level", level}, {"message", sarif_text({text})}});
  }
  return {{"executionSuccessful", gate.judged_any && gate.exit_code != ExitCode::program_failed},
          {"exitCode", static_cast<int>(gate.exit_code)},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string render_check_sarif(const MergeGate& gate, const std::string& version) {
  Json rules = Json::array();
  for (const Rule& rule : gate.report.catalog.rules) {
    if (rule.is_about_the_program()) continue;
    rules.push_back(
        sarif_rule(rule.id, rule.title, rule.doc.empty() ? rule.title : rule.doc,
                   concat("'warpgauge explain ", rule.id, "' gives the rule's thresholds and its advice.")));
  }
  for (const Json& own :
       {sarif_rule("budget", "A metric is outside its budget",
                   "A kernel breaks a limit under 'budgets' in warpgauge.yaml, or a budget matches no kernel.",
                   "Change the kernel or the budget, or waive it."),
        sarif_rule("regression", "A count or the duration rose above the baseline",
                   "A kernel does more work or takes longer than its entry in the baseline, beyond the tolerance.",
                   "If that is intended, accept it with --update-baseline."),
        sarif_rule("unmeasured", "Something could not be measured",
                   "A kernel, rule, budget or regression was not judged, so the check cannot pass.",
                   "The message names the cause. --allow-unmeasured lets the rest decide.")}) {
    if (gate.report.catalog.find_rule(own.at("id").get<std::string>()) == nullptr) rules.push_back(own);
  }
  Json results = Json::array();
  std::map<std::string, int> occurrences;
  for (const GateItem& item : gate.general) results.push_back(sarif_result(item, nullptr, gate.anchor, occurrences));
  for (const KernelGate& kernel : gate.kernels) {
    for (const GateItem& item : kernel.items) {
      // GitHub ignores suppressions, so what is known or waived is left out.
      if (needs_attention(item)) results.push_back(sarif_result(item, &kernel, gate.anchor, occurrences));
    }
  }
  const Json run{{"tool", {{"driver", {{"name", "warpgauge"}, {"version", version}, {"rules", rules}}}}},
                 {"invocations", Json::array({sarif_invocation(gate)})},
                 {"results", results}};
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace warpgauge
