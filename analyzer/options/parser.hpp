#pragma once

// A thin wrapper that keeps CLI11's header, which is slow to compile, out of other files.

#include <functional>
#include <memory>
#include <string>

#include "base/error.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

class OptionParser {
 public:
  // `usage` follows the program's name; `about` stands above the options.
  OptionParser(std::string usage, std::string about, std::function<void(const std::string&)> warn,
               Style help_style = {});
  ~OptionParser();

  // Later options are listed under this heading; under "" they are hidden.
  void group(const std::string& heading);
  void flag(const std::string& names, bool& target, const std::string& help);
  void text(const std::string& names, const std::string& hint, std::string& target, const std::string& help);
  // May be repeated. With `commas`, each value is split too.
  void list(const std::string& names, const std::string& hint, Strings& target, bool commas, const std::string& help);
  void count(const std::string& names, std::uint64_t& target, std::uint64_t least, const std::string& help);
  void choice(const std::string& names, const Strings& choices, std::string& target, const std::string& help);
  // A choice that sets an enum. `names` names all enumerators in order, and `offered` lists the accepted ones.
  template <class Enum>
  void choice(const std::string& flags, const Strings& names, const Strings& offered, Enum& target,
              const std::string& help) {
    const auto set = [&target, names](const std::string& name) {
      target = static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
    };
    one_of(flags, offered, set, help);
  }
  // yes or no, also as on or off.
  void yes_no(const std::string& names, bool& target, const std::string& help);
  void custom(const std::string& names, const std::string& hint, const std::function<void(const std::string&)>& action,
              const std::string& help);

  struct Words {
    Strings positional;
    Strings program;  // after "--"; or, with `program_follows`, from the first positional word on
  };
  // Throws InputError, or HelpWanted.
  Words parse(const Strings& arguments, bool program_follows = false);
  [[nodiscard]] bool given(const std::string& name) const;
  // For each of these options that was given, warns "OPTION has no effect " followed by `why`.
  void warn_no_effect(const Strings& names, const std::string& why) const;
  // Rebuilds the arguments for all options that were given, except those in `names`.
  [[nodiscard]] Strings arguments_except(const Strings& names) const;

 private:
  void one_of(const std::string& names, const Strings& choices, const std::function<void(const std::string&)>& action,
              const std::string& help);

  struct State;
  std::unique_ptr<State> state_;
};

struct HelpWanted {
  std::string text;
};

// Advice for a user who passes another profiler's flag that warpgauge lacks. Returns "" for any other flag.
std::string advice_for_foreign_flag(const std::string& flag);

}  // namespace warpgauge
