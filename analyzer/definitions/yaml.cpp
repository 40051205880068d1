#include "definitions/yaml.hpp"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <set>
#include <sstream>

#include "base/error.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_written_file_bytes = std::size_t{1} << 30U;
constexpr std::size_t usual_max_nodes = 100000;
constexpr std::size_t max_text_bytes = std::size_t{8} << 20U;
constexpr int max_depth = 32;

std::string hint_for(std::string_view text, int line) {
  const Strings lines = split(text, '\n');
  const std::string_view culprit =
      line >= 0 && static_cast<std::size_t>(line) < lines.size() ? lines[line] : std::string_view();
  if (has_text(culprit.substr(0, culprit.find_first_not_of(" \t")), "\t"))
    return " (YAML does not allow tabs in indentation; use spaces)";
  if (has_text(culprit, ": !")) return " (YAML takes '!' for a tag; write 'not')";
  if (culprit.starts_with("```")) return " (remove the Markdown fence)";
  return has_text(culprit, ": {") || has_text(culprit, ": \"") || culprit.find(": ") != culprit.rfind(": ")
             ? " (put a text in single quotes if it starts with '{' or holds ': ' or '\\')"
             : "";
}

// Parses a text without building nodes, to reject input that yaml-cpp does not guard against. yaml-cpp needs about 500
// bytes per value, and at a token that cannot start a document, such as a stray comma, it yields empty documents
// forever.
class DryRun final : YAML::EventHandler {
 public:
  DryRun(const std::string& text, std::size_t max_nodes) : max_nodes_(max_nodes) {
    std::istringstream stream(text);
    for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) {
    }
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (mark.pos == position_)
      throw YAML::ParserException(mark, "a stray character, such as ',', outside any list or map");
    position_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, YAML::anchor_t /*anchor*/) override { count(mark); }
  void OnAlias(Mark mark, YAML::anchor_t /*anchor*/) override { count(mark); }
  void OnScalar(Mark mark, Text /*tag*/, YAML::anchor_t /*anchor*/, Text /*value*/) override { count(mark); }
  void OnSequenceStart(Mark mark, Text /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    count(mark);
  }
  void OnSequenceEnd() override {}
  void OnMapStart(Mark mark, Text /*tag*/, YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {
    count(mark);
  }
  void OnMapEnd() override {}

  void count(Mark mark) {
    if (++nodes_ > max_nodes_)
      throw YAML::ParserException(mark, concat("the file is over the limit of ", max_nodes_, " values"));
  }

  std::size_t max_nodes_;
  int position_ = -1;
  std::size_t nodes_ = 0;
};

}  // namespace

class YamlBuilder {
 public:
  YamlBuilder(const std::string& file, Strings lines, std::size_t max_nodes)
      : file_(std::make_shared<std::string>(file)), lines_(std::move(lines)), max_nodes_(max_nodes) {}

  Yaml at(const YAML::Mark& mark) const {
    Yaml node;
    node.file_ = file_;
    node.line_ = std::max(mark.line, 0) + 1;
    node.column_ = std::max(mark.column, 0) + 1;
    return node;
  }

  Yaml build(const YAML::Node& source, int depth) {
    Yaml node = at(source.Mark());
    if (depth > max_depth) node.fail(concat("nested more than ", max_depth, " deep, or an alias refers to itself"));
    if (source.IsScalar()) {
      node.kind_ = Yaml::Kind::scalar;
      node.text_ = trim(source.Scalar());
      node.plain_ = source.Tag() == "?";
    }
    if (has_own_tag(source))
      node.fail("YAML takes '!' for a tag, and would drop it; write 'not', or put the text in quotes");
    if (++nodes_ > max_nodes_ || (text_bytes_ += node.text_.size()) > std::max(max_text_bytes, max_nodes_)) {
      node.fail(concat("with its aliases expanded, the file is over the limit of ", max_nodes_, " values or 8 MiB"));
    }
    if (source.IsSequence()) {
      node.kind_ = Yaml::Kind::list;
      std::vector<Yaml> items;
      for (const auto& item : source) items.push_back(build(item, depth + 1));
      node.adopt({.items = std::move(items)});
    }
    if (source.IsMap()) build_map(node, source, depth);
    return node;
  }

  void reject_conflict_marks() const {
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      YAML::Mark mark;
      mark.line = static_cast<int>(line);
      if (lines_[line].starts_with("<<<<<<< ") || lines_[line].starts_with(">>>>>>> "))
        at(mark).fail("unresolved merge conflict; keep one side, and delete the marks");
    }
  }

 private:
  // yaml-cpp gives the tag "!" both to quoted text and to a lone '!', so look at the source text to tell them apart.
  [[nodiscard]] bool has_own_tag(const YAML::Node& source) const {
    const auto [line, column] = std::pair<std::size_t, std::size_t>(source.Mark().line, source.Mark().column);
    if (source.Tag() != "!") return source.Tag().starts_with('!');
    return line < lines_.size() && column < lines_[line].size() && lines_[line][column] == '!';
  }

  void build_map(Yaml& node, const YAML::Node& source, int depth) {
    node.kind_ = Yaml::Kind::map;
    std::set<std::string> seen;
    std::vector<Yaml> merged;
    std::vector<Yaml::Entry> entries;
    for (const auto& pair : source) {
      Yaml::Entry entry{build(pair.first, depth + 1), build(pair.second, depth + 1)};
      if (entry.value.is_null()) entry.value = at(pair.first.Mark());  // yaml-cpp places it at the next key
      if (!seen.insert(entry.key.text()).second) entry.key.fail(concat("duplicate key '", entry.key.text(), "'"));
      if (entry.key.text() == "<<") {
        merged = entry.value.items();
      } else {
        entries.push_back(std::move(entry));
      }
    }
    for (const Yaml& other : merged) {
      std::copy_if(other.entries().begin(), other.entries().end(), std::back_inserter(entries),
                   [&seen](const Yaml::Entry& entry) { return seen.insert(entry.key.text()).second; });
    }
    node.adopt({.entries = std::move(entries)});
  }

  std::shared_ptr<const std::string> file_;
  Strings lines_;
  std::size_t max_nodes_;
  std::size_t nodes_ = 0, text_bytes_ = 0;
};

Yaml Yaml::parse(std::string_view saved, const std::string& file, Author author) {
  // Normalise line ends and pasted no-break spaces, since yaml-cpp recognises neither a lone CR nor U+00A0. Text with
  // NUL bytes is left alone: it may be UTF-16, which yaml-cpp decodes itself.
  const std::string text =
      contains(saved, '\0')
          ? std::string(saved)
          : replace_all(replace_all(replace_all(std::string(saved), "\r\n", "\n"), "\r", "\n"), "\u00A0", " ");
  const std::size_t max_nodes = std::max(usual_max_nodes, author == Author::warpgauge ? text.size() : 0);
  YamlBuilder builder(file, split(text, '\n'), max_nodes);
  builder.reject_conflict_marks();
  try {
    if (author != Author::built_in) const DryRun checked(text, max_nodes);
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.empty() || documents[0].IsNull()) builder.at({}).fail("the file is empty");
    for (std::size_t i = 1; i < documents.size(); ++i) {
      if (!documents[i].IsNull()) builder.at(documents[i].Mark()).fail("a file holds one document");
    }
    return builder.build(documents[0], 0);
  } catch (const YAML::DeepRecursion& error) {
    builder.at(error.mark).fail("nested too deeply");
  } catch (const YAML::Exception& error) {
    builder.at(error.mark).fail(error.msg + hint_for(text, error.mark.line));
  }
}

Yaml Yaml::load(const Path& path, Author author) {
  return parse(read_file(path, author == Author::warpgauge ? max_written_file_bytes : max_file_bytes), path.string(),
               author);
}

const Yaml::Children& Yaml::children() const {
  static const Children none;
  return children_ ? *children_ : none;
}

void Yaml::adopt(Children children) { children_ = std::make_shared<Children>(std::move(children)); }

std::string Yaml::where() const { return concat(file_ ? *file_ : "", ':', line_, ':', column_); }

void Yaml::fail(const std::string& message, std::size_t offset_in_text) const {
  throw InputError(
      concat(file_ ? *file_ : "", ':', line_, ':', column_ + (plain_ ? offset_in_text : 0), ": ", message));
}

const std::string& Yaml::text() const {
  if (is_map()) fail("expected a text, not a map (put a text in quotes if it starts with '{')");
  if (kind_ != Kind::scalar) fail(is_null() ? "expected a value" : "expected one value, not a list");
  return text_;
}

Literal Yaml::literal() const {
  const auto parsed = Literal::parse(text());
  if (!parsed) fail(concat("'", text_.substr(0, 40), "' is not a number; write it as 1234.5, 1e6 or 60%"));
  return *parsed;
}

double Yaml::number() const {
  if (literal().percent) fail("expected a plain number, not a percentage");
  return literal().number;
}

double Yaml::number_in(Scale scale) const {
  const auto [value, percent] = literal();
  if (percent && scale == Scale::other) fail("this metric is no share or percentage; write a plain number");
  return percent && scale == Scale::share ? value / 100 : value;
}

bool Yaml::flag() const { return choice({"false", "true", "no", "yes", "off", "on"}) % 2 == 1; }

std::size_t Yaml::choice(const Strings& choices) const {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (lower(choices[i]) == lower(text())) return i;
  }
  fail(concat("'", text_.substr(0, 80), "' is not one of ", join(choices, ", ")));
}

std::vector<Yaml> Yaml::items() const { return is_list() || is_null() ? children().items : std::vector{*this}; }

Strings Yaml::texts() const {
  Strings all;
  for (const Yaml& item : items()) all.push_back(item.text());
  return all;
}

const std::vector<Yaml::Entry>& Yaml::entries() const {
  if (!is_map() && !is_null()) fail("expected 'key: value' pairs");
  return children().entries;
}

void Yaml::allow_keys(const Strings& keys) const {
  std::set<std::string> seen;
  for (const auto& [key, value] : entries()) {
    if (!seen.insert(lower(key.text())).second) key.fail(concat("duplicate key '", key.text(), "'"));
    if (contains(keys, lower(key.text()))) continue;
    const std::string hint = did_you_mean(key.text(), keys);
    key.fail(concat("unknown key '", key.text().substr(0, 80), "'",
                    hint.empty() ? "; the keys here are " + join(keys, ", ") : hint));
  }
}

void Yaml::require_schema() const {
  if (at("schema").number() != 1)
    at("schema").fail(concat("schema ", at("schema").text(), " is not known; this warpgauge reads schema 1"));
}

const Yaml* Yaml::find(std::string_view key) const {
  for (const Entry& entry : entries()) {
    if (entry.key.text_.size() == key.size() && lower(entry.key.text_) == key) return &entry.value;
  }
  return nullptr;
}

const Yaml& Yaml::at(std::string_view key) const {
  const Yaml* value = find(key);
  if (value == nullptr) fail(concat("the key '", key, "' is missing"));
  return *value;
}

const Yaml& Yaml::operator[](std::string_view key) const {
  static const Yaml nothing;
  const Yaml* value = find(key);
  return value != nullptr ? *value : nothing;
}

std::string Yaml::text_or(std::string_view key, const std::string& otherwise) const {
  const Yaml* value = find(key);
  return value != nullptr ? value->text() : otherwise;
}

Yaml Yaml::without(std::string_view key) const {
  Children rest = children();
  std::erase_if(rest.entries, [key](const Entry& entry) { return lower(entry.key.text_) == key; });
  Yaml copy = *this;
  copy.adopt(std::move(rest));
  return copy;
}

std::size_t Yaml::weight() const {
  std::size_t total = sizeof(Yaml) + text_.size();
  for (const Yaml& item : children().items) total += item.weight();
  for (const Entry& entry : children().entries) total += entry.key.weight() + entry.value.weight();
  return total;
}

Yaml Yaml::replaced(std::string_view from, std::string_view to) const {
  constexpr std::size_t max_filled_text = 16384;
  Yaml copy = *this;
  if (has_text(text_, from)) {
    if (text_.size() + text_.size() / from.size() * to.size() > max_filled_text * 64 ||
        (copy.text_ = replace_all(text_, from, to)).size() > max_filled_text) {
      fail("with its variables filled in, this text is too long");
    }
    copy.plain_ = false;
  }
  if (!children_) return copy;
  Children filled = *children_;
  for (Yaml& item : filled.items) item = item.replaced(from, to);
  for (Entry& entry : filled.entries) entry.value = entry.value.replaced(from, to);
  copy.adopt(std::move(filled));
  return copy;
}

}  // namespace warpgauge
