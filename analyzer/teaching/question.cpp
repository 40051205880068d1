#include "teaching/question.hpp"

#include <cmath>
#include <map>

#include "base/text.hpp"

namespace warpgauge {
namespace {

// Commas and spaces are thousands separators if each is followed by three digits. Any other comma is a decimal comma.
std::optional<double> read_number(std::string text) {
  text = replace_all(std::string(trim(text)), " ", ",");
  const Strings groups = split(text.substr(0, text.find('.')), ',');
  const bool thousands =
      !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
      std::all_of(groups.begin() + 1, groups.end(), [](const auto& group) { return group.size() == 3; });
  return parse_number(replace_all(text, ",", thousands ? "" : "."));
}

// The factor that converts a number followed by `words`, such as "ms" or "KiB", to the question's unit.
std::optional<double> factor_of(const std::string& words, const Question& question) {
  static const std::map<std::string, double> times{{"ns", 1},        {"us", 1e3}, {"\u00B5s", 1e3},
                                                   {"\u03BCs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  if (times.contains(question.unit) && times.contains(words)) return times.at(words) / times.at(question.unit);
  const auto names_the_unit = [&question](const std::string& text) {
    const std::string word = lower(text.substr(0, text.find_first_of(" /")));
    if (word.empty() || word == "x" || word == "\u00D7" || word == "times") return true;
    if (word == "b") return question.unit.starts_with("byte");
    return word.size() >= 3 &&
           has_text(lower(concat(' ', question.unit, ' ', question.title)), ' ' + word.substr(0, 4));
  };
  if (names_the_unit(words)) return 1;
  const std::size_t prefix = std::string_view("KMGTP").find(words[0] == 'k' ? 'K' : words[0]);
  const bool binary = words.size() > 1 && words[1] == 'i';
  if (prefix == std::string_view::npos || !names_the_unit(std::string(trim(words.substr(binary ? 2 : 1)))))
    return std::nullopt;
  return std::pow(binary ? 1024 : 1000, prefix + 1);
}

std::optional<double> read_answer(const std::string& typed, const Question& question) {
  const std::string text(trim(typed));
  std::size_t end = std::min(text.find_first_not_of("0123456789.,/ +-"), text.size());
  if (end > 0 && end + 1 < text.size() && (text[end] == 'e' || text[end] == 'E') &&
      text.find_first_of("0123456789+-", end) == end + 1)
    end = std::min(text.find_first_not_of("0123456789", end + 2), text.size());
  const Strings sides = split(text.substr(0, end), '/');
  const auto top = read_number(sides[0]);
  const auto bottom = sides.size() == 2 ? read_number(sides[1]) : std::optional(1.0);
  if (!top || !bottom || sides.size() > 2) return std::nullopt;

  const double number = *top / *bottom;
  const std::string words(trim(text.substr(end)));
  if (question.unit != "share" && question.unit != "percent") {
    const auto factor = factor_of(words, question);
    return factor ? std::optional(number * *factor) : std::nullopt;
  }
  if (!words.empty() && words != "%" && lower(words) != "percent") return std::nullopt;
  const double share = words.empty() && number <= 1 ? number : number / 100;
  return question.unit == "share" ? share : share * 100;
}

}  // namespace

std::optional<Question::Answer> Question::judge(const std::string& typed) const {
  const auto number = read_answer(typed, *this);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  const auto is_near = [&](const Value& value) {
    return value.present() && std::abs(*number - value.number) <= tolerance * std::abs(value.number);
  };
  return Answer{std::string(trim(typed)), *number, is_near(measured) || is_near(predicted)};
}

}  // namespace warpgauge
