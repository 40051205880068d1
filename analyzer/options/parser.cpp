#include "options/parser.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

namespace warpgauge {

namespace {

Strings names_of(const CLI::Option& option) {
  Strings names;
  for (const auto& name : option.get_snames()) names.push_back("-" + name);
  for (const auto& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

}  // namespace

struct OptionParser::State {
  CLI::App app;
  std::string usage, about, group = "Options";
  std::function<void(const std::string&)> warn;
  Style help_style;

  CLI::Option* add(CLI::Option* option, const std::string& hint) const {
    return option->group(group)->type_name(hint)->allow_extra_args(false);
  }

  // CLI11's own help does not wrap its lines.
  [[nodiscard]] std::string help_text() const {
    constexpr std::size_t column = 30;
    Terminal terminal(help_style);
    for (const auto& line : split(usage, '\n')) terminal.line({"Usage: warpgauge ", line});
    terminal.line();
    for (const auto& line : split(about, '\n'))
      terminal.paragraph(line.find_first_not_of(' ') == 2 ? 2 : 0, std::string(trim(line)));
    std::string heading;
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group().empty()) continue;
      if (option->get_group() != heading) {
        heading = option->get_group();
        terminal.line();
        terminal.line({{heading + ":", Tone::bold}});
      }
      std::string label(trim(concat(join(names_of(*option), ", "), ' ', option->get_type_name())));
      if (label.size() + 2 > column) terminal.line({"  ", std::exchange(label, "")});
      label.resize(column, ' ');
      terminal.paragraph(2, option->get_description(), label);
    }
    return terminal.take();
  }

  [[noreturn]] void reject(const std::string& flag) const {
    if (const std::string advice = advice_for_foreign_flag(flag); !advice.empty())
      throw InputError(concat(flag, " is not supported: ", advice));
    Strings known;
    for (const CLI::Option* option : app.get_options()) append(known, names_of(*option));
    const std::string hint = did_you_mean(flag, known);
    throw InputError(concat("unknown option '", flag, "'", hint.empty() ? "; see --help" : hint));
  }
};

OptionParser::OptionParser(std::string usage, std::string about, std::function<void(const std::string&)> warn,
                           Style help_style)
    : state_(std::make_unique<State>()) {
  state_->usage = std::move(usage);
  state_->about = std::move(about);
  state_->warn = std::move(warn);
  state_->help_style = help_style;
  state_->app.get_help_ptr()->group("");
  state_->app.allow_extras();
}

OptionParser::~OptionParser() = default;

void OptionParser::group(const std::string& heading) { state_->group = heading; }

void OptionParser::flag(const std::string& names, bool& target, const std::string& help) {
  state_->add(state_->app.add_flag(names, target, help), "")->disable_flag_override();
}

void OptionParser::custom(const std::string& names, const std::string& hint,
                          const std::function<void(const std::string&)>& action, const std::string& help) {
  state_->add(state_->app.add_option(names, CLI::callback_t(), help), hint)->take_all()->each(action);
}

void OptionParser::text(const std::string& names, const std::string& hint, std::string& target,
                        const std::string& help) {
  state_->add(state_->app.add_option(names, target, help), hint)->take_last();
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

void OptionParser::one_of(const std::string& names, const Strings& choices,
                          const std::function<void(const std::string&)>& action, const std::string& help) {
  const auto set = [action, names, choices](const std::string& value) {
    if (!contains(choices, lower(value)))
      throw InputError(concat(split(names, ',').back(), " takes one of ", join(choices, ", "), ", not '", value, "'"));
    action(lower(value));
  };
  custom(names, join(choices, "|"), set, help);
}

void OptionParser::choice(const std::string& names, const Strings& choices, std::string& target,
                          const std::string& help) {
  one_of(
      names, choices, [&target](const std::string& value) { target = value; }, help);
}

void OptionParser::yes_no(const std::string& names, bool& target, const std::string& help) {
  const auto set = [&target, names](const std::string& value) {
    target = contains(Strings{"yes", "on", "1", "true"}, lower(value));
    if (!target && !contains(Strings{"no", "off", "0", "false"}, lower(value)))
      throw InputError(concat(names, " takes yes or no, not '", value, "'"));
  };
  custom(names, "yes|no", set, help);
}

bool OptionParser::given(const std::string& name) const {
  const CLI::Option* option = state_->app.get_option_no_throw(name);
  return option != nullptr && option->count() > 0;
}

void OptionParser::warn_no_effect(const Strings& names, const std::string& why) const {
  for (const auto& name : names) {
    if (given(name)) state_->warn(concat(name, " has no effect ", why));
  }
}

Strings OptionParser::arguments_except(const Strings& names) const {
  Strings words;
  for (const CLI::Option* option : state_->app.get_options()) {
    const std::string name = names_of(*option).front();
    for (const auto& value : contains(names, name) ? Strings() : option->results()) {
      words.push_back(name);
      if (!option->get_type_name().empty()) words.push_back(value);
    }
  }
  return words;
}

OptionParser::Words OptionParser::parse(const Strings& arguments, bool program_follows) {
  const auto separator = program_follows ? arguments.end() : std::find(arguments.begin(), arguments.end(), "--");
  Strings reversed(std::make_reverse_iterator(separator), arguments.rend());
  try {
    state_->app.prefix_command(program_follows)->parse(reversed);
  } catch (const CLI::CallForHelp&) {
    throw HelpWanted{state_->help_text()};
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  Strings left = state_->app.remaining();
  for (auto word = left.begin(); word != left.end(); ++word) {
    if (*word != "--" && word->size() > 1 && word->starts_with('-'))
      state_->reject(word->substr(0, word->starts_with("--") ? word->find('=') : 2));
    if (program_follows) return {{}, {word + (*word == "--" ? 1 : 0), left.end()}};
  }
  return {left, {separator + (separator != arguments.end() ? 1 : 0), arguments.end()}};
}

}  // namespace warpgauge
