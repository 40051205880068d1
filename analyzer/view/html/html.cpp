#include "view/html/html.hpp"

#include <nlohmann/json.hpp>

#include "view/json/json.hpp"
#include "view/ranking.hpp"

namespace warpgauge {
namespace {

// Those of the page's own folder, and those that all pages share.
bool belongs_to(const std::string& folder, const std::string& path) {
  return path.substr(0, path.rfind('/') + 1) == folder || path == "web/dom.js" || path == "web/units.js" ||
         path == "web/base.css";
}

// A page cannot import from itself, so the modules become one, without their import lines and with main.js last.
std::string joined_modules(const std::string& folder) {
  std::string parts;
  std::string entry;
  for (const auto& [path, text] : embedded_files("web/")) {
    if (!path.ends_with(".js") || !belongs_to(folder, path)) continue;
    for (const auto& line : lines_of(text)) {
      if (!line.starts_with("import ")) (path.ends_with("/main.js") ? entry : parts) += line + "\n";
    }
  }
  return parts + entry;
}

std::string joined_styles(const std::string& folder) {
  std::string styles;
  for (const auto& [path, text] : embedded_files("web/")) {
    if (path.ends_with(".css") && belongs_to(folder, path)) styles += text;
  }
  return styles;
}

}  // namespace

std::string html_page(const nlohmann::json& data, const std::string& folder) {
  // Without a '<', no name can end the element that holds it.
  const std::string text = replace_all(json_text(data, -1), "<", "\\u003c");
  // From the content, so that the same capture gives the same file.
  const std::string nonce = concat(hash_bytes(text));
  return concat(
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
      "form-action 'none'; require-trusted-types-for 'script'; script-src 'nonce-",
      nonce, "'; style-src 'nonce-", nonce,
      "'\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>warpgauge</title>\n<style nonce=\"",
      nonce, "\">\n", joined_styles(folder),
      "</style>\n</head>\n<body>\n<noscript>This report is drawn by its own script, which needs no network. "
      "Allow JavaScript, or use --format text.</noscript>\n<script type=\"application/json\" id=\"data\">",
      text, "</script>\n<script type=\"module\" nonce=\"", nonce, "\">\n", joined_modules(folder),
      "</script>\n</body>\n</html>\n");
}

std::string render_html(const Report& report) {
  if (opens_on_ranking(report)) return render_ranking_html(Ranking(report));
  return html_page({{"report", html_report_data(report)}});
}

}  // namespace warpgauge
