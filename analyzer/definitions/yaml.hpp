#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "definitions/formula/formula.hpp"

namespace warpgauge {

// A YAML node that knows where it was written. Every accessor throws InputError, as "file:line:column: message".
// The names of fixed keys and of choices ignore letter case. Copies share their children.
class Yaml {
 public:
  struct Entry;

  // Who wrote the file, which decides the limits. Built-in files skip the validation pass, which parses the text a
  // second time. Files that warpgauge wrote, such as baselines, may be much larger than a user's.
  enum class Author { user, built_in, warpgauge };

  // Rejects duplicate keys and files over the limits; expands aliases and merge keys.
  static Yaml parse(std::string_view saved, const std::string& file, Author author = Author::user);
  static Yaml load(const Path& path, Author author = Author::user);

  [[noreturn]] void fail(const std::string& message, std::size_t offset_in_text = 0) const;
  [[nodiscard]] std::string where() const;

  [[nodiscard]] bool is_map() const { return kind_ == Kind::map; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::list; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Literal literal() const;
  [[nodiscard]] double number() const;
  // The number, with a percentage converted to `scale`: 60% is 0.6 as a share, and 60 as a percentage.
  [[nodiscard]] double number_in(Scale scale) const;
  [[nodiscard]] bool flag() const;
  // The flag under a key that may be left out, and is then false.
  [[nodiscard]] bool is_set(const char* key) const { return find(key) != nullptr && at(key).flag(); }
  [[nodiscard]] std::size_t choice(const Strings& choices) const;
  // A single value counts as a list of one item, and a null node as an empty list or map.
  [[nodiscard]] std::vector<Yaml> items() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] const std::vector<Entry>& entries() const;

  void allow_keys(const Strings& keys) const;
  void require_schema() const;
  [[nodiscard]] const Yaml* find(std::string_view key) const;
  [[nodiscard]] const Yaml& at(std::string_view key) const;
  // Returns a null node if the key is absent.
  [[nodiscard]] const Yaml& operator[](std::string_view key) const;
  [[nodiscard]] std::string text_or(std::string_view key, const std::string& otherwise = "") const;

  // A copy with `from` replaced in every text.
  [[nodiscard]] Yaml replaced(std::string_view from, std::string_view to) const;

  [[nodiscard]] Yaml without(std::string_view key) const;
  // The approximate memory use of the node and its children, in bytes.
  [[nodiscard]] std::size_t weight() const;

 private:
  friend class YamlBuilder;
  enum class Kind { null, scalar, list, map };
  struct Children {
    std::vector<Yaml> items;
    std::vector<Entry> entries;
  };

  [[nodiscard]] const Children& children() const;
  void adopt(Children children);

  Kind kind_ = Kind::null;
  std::string text_;
  std::shared_ptr<const Children> children_;
  std::shared_ptr<const std::string> file_;
  int line_ = 0, column_ = 0;
  bool plain_ = false;  // written without quotes, so that offsets in the text map to columns in the file
};

struct Yaml::Entry {
  Yaml key, value;
};

}  // namespace warpgauge
