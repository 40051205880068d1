#include "view/html/page.hpp"

#include "analysis/metrics/units.hpp"
#include "capture/json_fields.hpp"
#include "view/json/parts.hpp"
#include "view/program/program.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

std::string_view bundle_file(const std::string& name) {
  const std::string path = "web/bundles/" + name;
  return embedded_files(path).at(path);
}

Json unit_table_data() {
  const UnitTable& table = unit_table();
  Json json{{"unspaced", table.unspaced}, {"nouns", table.nouns},     {"percent_decimals", table.percent_decimals},
            {"smallest", table.smallest}, {"largest", table.largest}, {"significant_digits", table.significant_digits}};
  for (const auto& [unit, step, names] : table.scaled) json["scaled"][unit] = {{"step", step}, {"names", names}};
  for (const auto& [unit, factor] : table.percentages) json["percentages"][unit] = factor;
  for (const auto& [below, digits] : table.decimals) json["decimals"].push_back({{"below", below}, {"digits", digits}});
  return json;
}

}  // namespace

std::string html_page(const std::string& bundle, Json data) {
  data["units"] = unit_table_data();
  // With every '<' escaped, no text from a capture can close the element that holds the data.
  const std::string text = replace_all(json_text(data, -1), "<", "\\u003c");
  // The nonce is a hash of the data, so that the same capture gives the same file.
  const std::string nonce = concat(hash_bytes(text));
  return concat(
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
      "form-action 'none'; require-trusted-types-for 'script'; script-src 'nonce-",
      nonce, "'; style-src 'nonce-", nonce,
      "'\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>warpgauge</title>\n<style nonce=\"",
      nonce, "\">\n", bundle_file(bundle + ".css"),
      "</style>\n</head>\n<body>\n<noscript>This report is drawn by its own script, which needs no network. "
      "Allow JavaScript, or use --format text.</noscript>\n<script type=\"application/json\" id=\"data\">",
      text, "</script>\n<script type=\"module\" nonce=\"", nonce, "\">\n", bundle_file(bundle + ".js"),
      "</script>\n</body>\n</html>\n");
}

void add_page_header(Json& run, const Report& report) {
  Strings words = report.capture.command;
  if (!words.empty()) words.front() = file_name(words.front());
  run["header"] = {{"program", words.empty() ? "" : words.front()},
                   {"command", join(words, " ")},
                   {"devices", join(device_names(report), ", ")}};
}

Json html_program_findings(const ProgramReport& program) {
  Json findings = program_findings_json(program);
  for (std::size_t i = 0; i < findings.size(); ++i) findings[i]["stake"] = stake_text(program.findings[i]);
  return findings;
}

}  // namespace warpgauge
