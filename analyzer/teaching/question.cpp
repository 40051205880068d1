#include "teaching/question.hpp"

#include <array>
#include <cmath>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace warpgauge {
namespace {

std::optional<double> nanoseconds_in(const std::string& unit) {
  static const std::array<std::pair<Strings, double>, 4> units{
      {{{"n", "nano"}, 1}, {{"u", "\u00B5", "\u03BC", "micro"}, 1e3}, {{"m", "milli"}, 1e6}, {{""}, 1e9}}};
  const std::string name = lower(unit);
  for (const auto& [prefixes, nanoseconds] : units) {
    for (const std::string& prefix : prefixes) {
      if (name.starts_with(prefix) &&
          contains(Strings{"s", "sec", "secs", "second", "seconds"}, name.substr(prefix.size())))
        return nanoseconds;
    }
  }
  return std::nullopt;
}

bool is_share(const Question& question) { return question.unit == "share" || question.unit == "percent"; }

// Commas and spaces are thousands separators if each is followed by three digits, and so are two or more points. Any
// other comma is a decimal comma.
std::optional<double> read_number(std::string text) {
  if (const Strings sides = split(text, '^'); sides.size() == 2) {
    const auto base = parse_number(trim(sides[0]));
    const auto exponent = parse_number(trim(sides[1]));
    return base && exponent ? std::optional(std::pow(*base, *exponent)) : std::nullopt;
  }
  static const Pattern with_points(R"(\A[1-9]\d{0,2}(\.\d{3}){2,}\z)");
  static const Pattern with_commas(R"(\A[1-9]\d{0,2}(,\d{3})*(\.|\z))");
  text = replace_all(std::string(trim(text)), " ", ",");
  if (with_points.found_in(text)) return parse_number(replace_all(text, ".", ""));
  return parse_number(replace_all(text, ",", with_commas.found_in(text) ? "" : "."));
}

// The factors that may convert a number followed by `words`, such as "ms" or "KiB", to the question's unit.
std::vector<double> factors_of(const std::string& words, const Question& question) {
  const auto given = nanoseconds_in(words);
  const auto wanted = nanoseconds_in(question.unit);
  if (given && wanted) return {*given / *wanted};
  const auto names_the_unit = [&question](const std::string& text) {
    const Strings parts = split(replace_all(lower(text), "/", " "), ' ');
    const std::string& word = parts.front();
    if (contains(Strings{"", "x", "\u00D7", "times", "way", "ways"}, word)) return true;
    if (word == "b") return question.unit.starts_with("byte");
    if (word == "per") return parts.size() > 1 && lower(question.unit).ends_with('/' + parts[1]);
    return word.size() >= 3 &&
           has_text(lower(concat(' ', question.unit, ' ', question.title)), ' ' + word.substr(0, 4));
  };
  if (names_the_unit(words)) return {1};
  const std::size_t prefix = std::string_view("KMGTP").find(words[0] == 'k' ? 'K' : words[0]);
  const bool says_binary = words.size() > 1 && words[1] == 'i';
  if (prefix == std::string_view::npos || !names_the_unit(std::string(trim(words.substr(says_binary ? 2 : 1)))))
    return {};
  const double decimal = std::pow(1000, prefix + 1);
  const double binary = std::pow(1024, prefix + 1);
  if (says_binary) return {binary};
  // People write MB for MiB, and 128K for 131,072, but rates are decimal.
  return question.unit.ends_with("/s") ? std::vector{decimal} : std::vector{decimal, binary};
}

// An answer's number, and the words after it.
struct AnswerParts {
  explicit AnswerParts(const std::string& typed) {
    std::string text(trim(typed));
    for (const std::string_view hedge :
         {"about", "around", "roughly", "approximately", "approx.", "approx", "ca.", "~", "\u2248"}) {
      if (lower(text).starts_with(hedge)) text = std::string(trim(text.substr(hedge.size())));
    }
    std::size_t end = std::min(text.find_first_not_of("0123456789.,/^ +-"), text.size());
    if (end > 0 && end + 1 < text.size() && (text[end] == 'e' || text[end] == 'E') &&
        text.find_first_of("0123456789+-", end) == end + 1)
      end = std::min(text.find_first_not_of("0123456789", end + 2), text.size());
    digits = text.substr(0, end);
    digits.erase(digits.find_last_not_of(" -") + 1);
    words = trim(std::string_view(text).substr(end));
  }

  // Whether a point could separate thousands, as much of Europe writes them.
  [[nodiscard]] bool is_ambiguous(const Question& question) const {
    static const Pattern with_one_point(R"(\A[1-9]\d{0,2}\.\d{3}\z)");
    const std::string& unit = question.unit;
    const bool counts =
        !is_share(question) && !nanoseconds_in(unit) && !unit.empty() && unit != "x" && !has_text(unit, "/");
    return counts && with_one_point.found_in(digits) && factors_of(words, question) == std::vector{1.0};
  }

  std::string digits, words;
};

// The numbers that the answer could mean, in the question's unit.
std::vector<double> meanings_of(const AnswerParts& answer, const Question& question) {
  const Strings sides = split(answer.digits, '/');
  const auto top = read_number(sides[0]);
  const auto bottom = sides.size() == 2 ? read_number(sides[1]) : std::optional(1.0);
  if (!top || !bottom || sides.size() > 2 || !std::isfinite(*top / *bottom) || answer.is_ambiguous(question)) return {};

  const double number = *top / *bottom;
  if (!is_share(question)) {
    std::vector<double> meanings = factors_of(answer.words, question);
    for (double& meaning : meanings) meaning *= number;
    return meanings;
  }
  if (!answer.words.empty() && answer.words != "%" && lower(answer.words) != "percent") return {};
  const double share = answer.words.empty() && number <= 1 ? number : number / 100;
  return {question.unit == "share" ? share : share * 100};
}

}  // namespace

std::optional<Question::Answer> Question::judge(const std::string& typed) const {
  const std::vector<double> meanings = meanings_of(AnswerParts(typed), *this);
  if (meanings.empty() || !std::isfinite(meanings.back())) return std::nullopt;
  const auto right = std::find_if(meanings.begin(), meanings.end(), [this](double number) {
    const auto is_near = [&](const Value& value) {
      return value.present() && std::abs(number - value.number) <= tolerance * std::abs(value.number);
    };
    return is_near(measured) || is_near(predicted);
  });
  const bool correct = right != meanings.end();
  return Answer{std::string(trim(typed)), correct ? *right : meanings.front(), correct};
}

std::string Question::refusal(const std::string& typed) const {
  if (const AnswerParts parts(typed); parts.is_ambiguous(*this))
    return concat("Is that ", replace_all(parts.digits, ".", ""), " or ", parts.digits, "0? Write one of these.");
  const char* examples = is_share(*this)        ? "45%, 0.45 or 9/20"
                         : nanoseconds_in(unit) ? "70 us or 0.07 ms"
                         : unit == "byte"       ? "5000, 48 KiB or 2^20"
                         : unit.ends_with("/s") ? "7e11, 700G or 0.7T"
                         : unit == "x"          ? "7, 7.5x or 15/2"
                                                : "7, 7.5, 5,000 or 2^10";
  return concat("That is not a number in this unit. Write it as ", examples, '.');
}

}  // namespace warpgauge
