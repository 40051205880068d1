#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/options.hpp"

namespace warpgauge {

struct OptionParser::State {
  struct Entry {
    std::string group, label, help;
  };
  CLI::App app;
  std::string usage, about, group = "Options";
  std::map<std::string, bool> takes_value;
  std::vector<Entry> entries;

  void describe(const std::string& names, const std::string& hint, const std::string& help) {
    for (const auto& name : split(names, ',')) takes_value[name] = !hint.empty();
    if (!group.empty())
      entries.push_back({group, concat(replace_all(names, ",", ", "), hint.empty() ? "" : " ", hint), help});
  }

  [[nodiscard]] std::string help_text() const {
    constexpr std::size_t column = 30;
    Terminal terminal(OutputOptions().style());
    for (const auto& line : split(usage, '\n')) terminal.line({"Usage: warpgauge ", line});
    terminal.line();
    for (const auto& line : split(about, '\n'))
      terminal.paragraph(line.find_first_not_of(' ') == 2 ? 2 : 0, std::string(trim(line)));
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i == 0 || entries[i].group != entries[i - 1].group) {
        terminal.line();
        terminal.line({{entries[i].group + ":", Tone::bold}});
      }
      std::string label = entries[i].label;
      if (label.size() + 2 > column) terminal.line({"  ", std::exchange(label, "")});
      label.resize(column, ' ');
      terminal.paragraph(2, entries[i].help, label);
    }
    return terminal.take();
  }

  [[noreturn]] void reject(const std::string& flag) const {
    if (const std::string advice = advice_for_foreign_flag(flag); !advice.empty())
      throw InputError(concat(flag, " is not supported: ", advice));
    const std::string hint = did_you_mean(flag, keys_of(takes_value));
    throw InputError(concat("unknown option '", flag, "'", hint.empty() ? "; see --help" : hint));
  }
};

OptionParser::OptionParser(std::string usage, std::string about) : state_(std::make_unique<State>()) {
  state_->usage = std::move(usage);
  state_->about = std::move(about);
  state_->app.set_help_flag();
}

OptionParser::~OptionParser() = default;

void OptionParser::group(const std::string& heading) { state_->group = heading; }

void OptionParser::flag(const std::string& names, bool& target, const std::string& help) {
  state_->app.add_flag_callback(names, [&target] { target = true; });
  state_->describe(names, "", help);
}

void OptionParser::custom(const std::string& names, const std::string& hint,
                          const std::function<void(const std::string&)>& action, const std::string& help) {
  const auto each = [action](const CLI::results_t& values) {
    for (const auto& value : values) action(value);
    return true;
  };
  state_->app.add_option(names, each)->take_all()->allow_extra_args(false);
  state_->describe(names, hint, help);
}

void OptionParser::text(const std::string& names, const std::string& hint, std::string& target,
                        const std::string& help) {
  custom(
      names, hint, [&target](const std::string& value) { target = value; }, help);
}

void OptionParser::list(const std::string& names, const std::string& hint, Strings& target, bool commas,
                        const std::string& help) {
  const auto add = [&target, commas, names](const std::string& value) {
    for (const auto& item : commas ? split(value, ',') : Strings{value}) {
      if (!trim(item).empty()) target.emplace_back(commas ? trim(item) : item);
    }
    if (target.empty()) throw InputError(concat(split(names, ',').back(), " needs a value"));
  };
  custom(names, hint, add, help);
}

void OptionParser::count(const std::string& names, std::uint64_t& target, std::uint64_t least,
                         const std::string& help) {
  const auto set = [&target, names, least](const std::string& value) {
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), target);
    if (error != std::errc{} || end != value.data() + value.size() || target < least) {
      throw InputError(
          concat(split(names, ',').front(), " takes a whole number of at least ", least, ", not '", value, "'"));
    }
  };
  custom(names, "N", set, help);
}

void OptionParser::choice(const std::string& names, const Strings& choices, std::string& target,
                          const std::string& help) {
  const auto set = [&target, names, choices](const std::string& value) {
    if (!contains(choices, lower(value)))
      throw InputError(concat(split(names, ',').back(), " takes one of ", join(choices, ", "), ", not '", value, "'"));
    target = lower(value);
  };
  custom(names, join(choices, "|"), set, help);
}

void OptionParser::yes_no(const std::string& names, bool& target, const std::string& help) {
  const auto set = [&target, names](const std::string& value) {
    target = contains(Strings{"yes", "on", "1", "true"}, lower(value));
    if (!target && !contains(Strings{"no", "off", "0", "false"}, lower(value)))
      throw InputError(concat(names, " takes yes or no, not '", value, "'"));
  };
  custom(names, "yes|no", set, help);
}

bool OptionParser::given(const std::string& name) const { return state_->app.count(name) > 0; }

// The words are sorted here, because CLI11 would take the program's own options for ours.
OptionParser::Words OptionParser::parse(const Strings& arguments, bool program_follows) {
  Words words;
  Strings options;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const bool is_option = word->size() > 1 && word->starts_with('-');
    if (*word == "--" || (!is_option && program_follows)) {
      words.program.assign(word + (*word == "--" ? 1 : 0), arguments.end());
      break;
    }
    if (*word == "-h" || *word == "--help") {
      OutputOptions().write(state_->help_text());
      throw HelpShown{};
    }
    if (!is_option) {
      words.positional.push_back(*word);
      continue;
    }
    const std::string name = word->substr(0, word->starts_with("--") ? word->find('=') : 2);
    if (!state_->takes_value.contains(name)) state_->reject(name);
    if (!state_->takes_value[name] && name != *word) throw InputError(concat(name, " takes no value"));
    if (state_->takes_value[name] && name == *word && word + 1 == arguments.end())
      throw InputError(concat(name, " needs a value"));
    options.push_back(*word);
    if (state_->takes_value[name] && name == *word) options.push_back(*++word);
  }
  std::reverse(options.begin(), options.end());
  try {
    state_->app.parse(options);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  return words;
}

}  // namespace warpgauge
