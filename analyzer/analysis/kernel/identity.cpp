#include "analysis/kernel/identity.hpp"

#include <charconv>

#include "base/pattern.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view code_mark = ", code ";
constexpr std::string_view set_mark = ", argument set ";
constexpr std::string_view test_mark = ", in test ";

std::string cut(const std::string& text, std::size_t longest) {
  return text.size() <= longest ? text : concat(text.substr(0, longest), "...", hex_text(hash_bytes(text)));
}

std::string shape_label(const Launch& launch) {
  return concat(' ', format_shape(launch), launch.dynamic_shared > 0 ? concat('+', launch.dynamic_shared) : "");
}

std::string test_label(const Launch& launch) {
  return launch.test.empty() ? "" : concat(test_mark, cut(launch.test, 200));
}

std::string module_of(const Launch& launch) {
  for (const auto& table : {launch.counts, launch.samples}) {
    if (table && !table->module.empty()) return table->module;
  }
  return launch.module;
}

// The kernel name and launch shape with which a baseline key starts. A long name is replaced by a hash.
std::string short_identity(const LaunchReport& launch) {
  constexpr std::size_t longest = 400;
  std::string identity = launch.name->identity + shape_label(*launch.launch);
  if (identity.size() <= longest) return identity;
  return concat(launch.name->brief, " #", hex_text(hash_bytes(identity)), ' ', format_shape(*launch.launch));
}

// A short, unique name for a template instance whose full name would fill several lines.
std::string hashed_name(const KernelName& name) {
  return concat(name.function, " #", hex_text(hash_bytes(name.identity)));
}

// Removes a trailing `mark` and its number from `text`. Returns the number counted from 0, or 0 if there is no mark.
std::size_t take_number(std::string& text, std::string_view mark) {
  const std::size_t at = text.rfind(mark);
  std::size_t number = 1;
  if (at == std::string::npos) return 0;
  std::from_chars(text.data() + at + mark.size(), text.data() + text.size(), number);
  text.resize(at);
  return number - 1;
}

}  // namespace

void number_variants(std::vector<LaunchReport>& launches) {
  // A binary is identified by its cubin if that was recorded, and otherwise by the order in which the process first
  // used its function handle.
  struct Code {
    std::string module;
    std::uint32_t handle;
    std::map<std::string, ArgumentSets> sets;  // by rank: ranks do the same work, but an argument may hold the rank
  };
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<Code>> codes_by_kernel;
  for (LaunchReport& report : launches) {
    const Launch& launch = *report.launch;
    auto& codes = codes_by_kernel[{report.name->identity + shape_label(launch), launch.settings, launch.test}];
    const std::string module = module_of(launch);
    auto same = std::find_if(codes.begin(), codes.end(), [&](const Code& code) {
      return module.empty() || code.module.empty() ? code.handle == launch.code : code.module == module;
    });
    if (same == codes.end()) same = codes.insert(same, {module, launch.code, {}});
    report.code = static_cast<std::size_t>(same - codes.begin());
    report.argument_set = same->sets[launch.rank].add(launch.scalars).set;
  }
}

std::string code_label(const LaunchReport& launch) {
  const std::string& settings = launch.launch->settings;
  return concat(settings.empty() ? "" : concat(" [", cut(settings, 300), ']'),
                launch.code > 0 ? concat(code_mark, launch.code + 1) : "");
}

std::string variant_label(const LaunchReport& launch) {
  return code_label(launch) + (launch.argument_set > 0 ? concat(set_mark, launch.argument_set + 1) : "");
}

std::string kernel_identity(const LaunchReport& launch) {
  return concat(launch.name->identity, shape_label(*launch.launch), code_label(launch));
}

std::string gate_identity(const LaunchReport& launch) {
  return concat(launch.name->identity, shape_label(*launch.launch), variant_label(launch), test_label(*launch.launch));
}

std::string baseline_key(const LaunchReport& launch) {
  return printable(concat(short_identity(launch), variant_label(launch), test_label(*launch.launch)));
}

Strings exact_spellings_of(const LaunchReport& launch) {
  constexpr std::size_t longest_spelled_out = 100;
  const KernelName& name = *launch.name;
  // A name is also tried as a regex, in which "f()" would match "f2".
  const bool is_unwieldy = name.identity.size() > longest_spelled_out || name.identity.ends_with("()");
  const std::string own = is_unwieldy || name.demangled == name.mangled ? hashed_name(name) : name.identity;
  const bool brief_says_all = name.demangled == name.mangled || name.identity.starts_with(name.brief + '(') ||
                              name.identity.starts_with(concat("void ", name.brief, '('));
  const std::string shaped = printable(short_identity(launch));
  const std::string whole = printable(concat(shaped, code_label(launch), set_mark, launch.argument_set + 1));
  return {brief_says_all ? Pattern::literal(name.brief) : own,
          own,
          shaped,
          printable(shaped + code_label(launch)),
          whole,
          printable(concat(shaped, code_label(launch), launch.code > 0 ? "" : concat(code_mark, 1), set_mark,
                           launch.argument_set + 1, test_label(*launch.launch)))};
}

Strings spellings_of(const LaunchReport& launch) {
  const KernelName& name = *launch.name;
  Strings all{name.brief,
              name.demangled,
              name.identity,
              name.mangled,
              hashed_name(name),
              concat(name.brief, ' ', format_shape(*launch.launch)),
              name.brief + variant_label(launch),
              name.identity + shape_label(*launch.launch),
              kernel_identity(launch),
              gate_identity(launch),
              baseline_key(launch)};
  append(all, exact_spellings_of(launch));
  return all;
}

KeyParts::KeyParts(const std::string& key) {
  const std::size_t shape_start = std::min(key.rfind(" (", key.find(")x(")), key.size());
  name = key.substr(0, shape_start);
  const std::size_t hash = name.rfind(" #");
  function = hash != std::string::npos ? name.substr(0, std::min(name.find('<'), hash)) : function_in(name);
  std::string rest = key.substr(std::min(shape_start + 1, key.size()));
  if (const std::size_t at = rest.find(test_mark); at != std::string::npos) {
    test = rest.substr(at + test_mark.size());
    rest.resize(at);
  }
  argument_set = take_number(rest, set_mark);
  code = take_number(rest, code_mark);
  shape = rest.substr(0, rest.find(' '));
  settings = rest.substr(shape.size());
}

}  // namespace warpgauge
