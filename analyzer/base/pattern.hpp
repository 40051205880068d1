#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace warpgauge {

// A Perl-style regular expression. Throws InputError if it is malformed, or too costly to match.
class Pattern {
 public:
  explicit Pattern(std::string source);
  [[nodiscard]] bool found_in(std::string_view text) const;
  [[nodiscard]] const std::string& source() const { return source_; }

  // The pattern that matches exactly `text`.
  static std::string literal(std::string_view text);

 private:
  struct Compiled;
  std::string source_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace warpgauge
