#include "capture/kernel_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "base/text.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t brief_length = 80;
constexpr std::size_t longest_name = 16384;
constexpr auto none = std::string::npos;

bool is_word(char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool opens(char c) { return c == '<' || c == '(' || c == '{' || c == '['; }
bool closes(char c) { return c == '>' || c == ')' || c == '}' || c == ']'; }

std::string demangle(const std::string& mangled) {
  // Separate compilation prefixes internal kernels with a hash of the file.
  const std::size_t start = mangled.starts_with("__nv_static_") ? mangled.find("__Z") + 1 : 0;
  if (mangled.compare(start, 2, "_Z") != 0 || mangled.size() > longest_name) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str() + start, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : mangled;
}

// The start of the bracketed group that ends `text`.
std::size_t group_start(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += static_cast<int>(closes(text[at])) - static_cast<int>(opens(text[at]));
    if (depth == 0) return at;
  }
  return text.size();
}

std::string without_build_hashes(std::string name) {
  for (const std::string_view prefix : {"_INTERNAL_", "_GLOBAL__N_"}) {
    for (std::size_t at = 0; (at = name.find(prefix, at)) != none;) {
      std::size_t end = at;
      while (end < name.size() && is_word(name[end])) ++end;
      name.erase(at, end - at + (name.compare(end, 2, "::") == 0 ? 2 : 0));
    }
  }
  // Thrust and CUB put their version and the target architectures into a namespace.
  for (const std::string_view prefix : {"THRUST_", "CUB_", "_V_"}) {
    for (std::size_t at = 0; (at = name.find(concat("::", prefix), at)) != none;) {
      const std::size_t end = name.find("::", at + 2);
      const bool versioned = end != none && name[at + 2 + prefix.size()] >= '0' && name[at + 2 + prefix.size()] <= '9';
      if (versioned) name.erase(at, end - at);
      if (!versioned) at += 2;
    }
  }
  return name;
}

// Drops namespaces and parameter lists, and brackets nested deeper than `max_depth`.
std::string simplified(std::string_view arguments, int max_depth) {
  const std::string text = replace_all(replace_all(std::string(arguments), "(anonymous namespace)::", ""), " >", ">");
  std::string result;
  int depth = 0;
  int parentheses = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    parentheses += static_cast<int>(c == '(');
    if (parentheses > 0) {
      parentheses -= static_cast<int>(c == ')');
    } else if (c == '<') {
      if (++depth <= max_depth) result += c;
    } else if (c == '>') {
      if (depth-- <= max_depth) result += c;
    } else if (depth <= max_depth && text.compare(at, 2, "::") == 0 && text.compare(at, 3, "::{") != 0 &&
               text.compare(at, 10, "::operator") != 0) {
      while (!result.empty() && is_word(result.back())) result.pop_back();
      ++at;
    } else if (depth <= max_depth) {
      result += c;
    }
  }
  for (const std::string_view noise : {"::operator const", "::operator", "{", "}"})
    result = replace_all(result, noise, "");
  // Of a chain of nested lambdas, keep only the enclosing function and the innermost lambda.
  for (std::size_t at = 0; (at = result.find("::lambda#", at)) != none;) {
    const std::size_t end = result.find_first_not_of("0123456789", at + 9);
    if (end != none && result.compare(end, 9, "::lambda#") == 0) {
      result.erase(at, end - at);
    } else {
      ++at;
    }
  }
  return result;
}

// The function's own name, and its template arguments.
std::pair<std::string_view, std::string_view> split_signature(std::string_view name) {
  std::string_view arguments;
  // Host functions have qualifiers or "[clone .isra.0]" after their parameters.
  if (const std::size_t end = name.rfind(')'); end != none && name.substr(end).starts_with(") ") &&
                                               !has_text(name.substr(end), "::") && !has_text(name.substr(end), ">"))
    name = name.substr(0, end + 1);
  if (name.ends_with(')')) name = name.substr(0, group_start(name));
  if (name.ends_with('>')) {
    arguments = name.substr(group_start(name));
    name.remove_suffix(arguments.size());
  }
  while (name.ends_with(']')) name = name.substr(0, std::min(group_start(name), name.size() - 1));  // [abi:tag]
  return {name.substr(name.find_last_of(": ") + 1), arguments};
}

}  // namespace

std::string outermost_scope_in(std::string_view demangled) {
  const std::string_view function = split_signature(demangled).first;
  const std::string_view before = demangled.substr(0, static_cast<std::size_t>(function.data() - demangled.data()));
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < before.size(); ++at) {
    depth += static_cast<int>(opens(before[at])) - static_cast<int>(closes(before[at]));
    // A space ends the return type, unless it starts the qualifier of a function that encloses a lambda.
    if (depth == 0 && before[at] == ' ' && !before.substr(at).starts_with(" const::")) start = at + 1;
  }
  const std::string_view scopes = before.substr(start);
  return std::string(scopes.substr(0, scopes.find("::")));
}

std::string function_in(std::string_view demangled) { return std::string(split_signature(demangled).first); }

KernelName::KernelName(const std::string& mangled_name)
    : mangled(mangled_name), demangled(demangle(mangled_name)), identity(without_build_hashes(demangled)) {
  const auto [name, arguments] =
      demangled != mangled ? split_signature(identity) : std::pair<std::string_view, std::string_view>(identity, "");
  function = name;
  for (int depth = 3; depth >= 1; --depth) {
    brief = function + simplified(arguments, depth);
    if (brief.size() <= brief_length) return;
  }
  brief = concat(brief.substr(0, brief_length - 7), "...", hex_text(hash_bytes(identity) % 0xF000 + 0x1000));
}

const std::string& KernelName::in(NameBase base) const {
  if (base == NameBase::function) return function;
  return base == NameBase::demangled ? demangled : mangled;
}

}  // namespace warpgauge
