#include "analysis/source/parameter_names.hpp"

#include <utility>

#include "capture/kernel_name.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// The items of the list that the text's first parenthesis opens. Empty if the list does not end.
Strings items_in(std::string_view text) {
  Strings items{""};
  int depth = 0;
  for (const char c : text) {
    depth += contains(std::string_view("(<["), c) - contains(std::string_view(")>]"), c);
    if (depth == 0) return items;
    if (depth == 1 && c == ',') {
      items.emplace_back();
    } else if (depth > 1 || c != '(') {
      items.back() += c;
    }
  }
  return {};
}

// The parameters as they are declared, in the last declaration of `function` that starts at or before the line.
Strings declared_parameters(const Lines& lines, std::uint32_t line, const std::string& function, bool is_python) {
  const std::string opening = function + '(';
  for (auto start = lines.upper_bound(line); start != lines.begin();) {
    const std::size_t at = (--start)->second.rfind(opening);
    if (at == std::string::npos || (at > 0 && contains(name_characters, start->second[at - 1]))) continue;
    std::string text;
    for (auto next = start;
         next != lines.end() && std::cmp_equal(next->first - start->first, std::distance(start, next)); ++next) {
      const std::string part = next->second.substr(next == start ? at + function.size() : 0);
      text += part.substr(0, part.find(is_python ? "#" : "//")) + ' ';
    }
    return items_in(text);
  }
  return {};
}

// The last word before a default value, a type annotation or array bounds.
std::string name_in(std::string_view parameter, bool is_python) {
  parameter = trim(parameter.substr(0, parameter.find_first_of(is_python ? ":=" : "=[")));
  const std::size_t before = parameter.find_last_not_of(name_characters);
  return is_python || before != std::string_view::npos ? std::string(parameter.substr(before + 1)) : "";
}

}  // namespace

Strings parameter_names(const Launch& launch, const FunctionCode& kernel, const std::map<std::string, Lines>& sources) {
  if (kernel.instructions.empty() || kernel.instructions.front().places.empty()) return {};
  const auto [file, line] = kernel.instructions.front().places.back();
  const auto lines = sources.find(kernel.files[file]);
  if (lines == sources.end()) return {};
  const bool is_python = kernel.files[file].ends_with(".py");
  Strings names;
  for (const std::string& parameter :
       declared_parameters(lines->second, line, KernelName(launch.mangled).function, is_python)) {
    std::string name = name_in(parameter, is_python);
    // Triton compiles a constexpr, a None and the number 1 into the code, and lists them among its settings.
    if (!is_python || !(has_text(parameter, "constexpr") || has_text(", " + launch.settings, concat(", ", name, '='))))
      names.push_back(std::move(name));
  }
  if (!is_python) return names.size() == launch.parameters.size() ? names : Strings();
  // Triton turns a descriptor or a tuple into several parameters, so only the leading pointers are certain.
  std::size_t certain = 0;
  const auto is_plain_pointer = [&](const ArgumentPointer& pointer) {
    return pointer.offset == launch.parameters[certain] && !pointer.tensor;
  };
  while (certain < std::min(names.size(), launch.parameters.size()) &&
         std::any_of(launch.pointers.begin(), launch.pointers.end(), is_plain_pointer))
    ++certain;
  names.resize(certain);
  return names;
}

bool points_to_structure(const Launch& launch, std::size_t parameter) {
  const std::string name = KernelName(launch.mangled).demangled;
  std::size_t opening = name.size();
  for (int depth = 0; name.ends_with(')') && opening-- > 0;) {
    depth += (name[opening] == ')') - (name[opening] == '(');
    if (depth == 0) break;
  }
  const Strings types = opening < name.size() ? items_in(std::string_view(name).substr(opening)) : Strings();
  if (parameter >= types.size() || !has_text(types[parameter], "*")) return false;
  const Strings scalars{"float", "double", "int",  "unsigned", "signed", "char",
                        "short", "long",   "bool", "void",     "__half", "__nv_bfloat16"};
  const std::string_view type = trim(types[parameter]);
  return !contains(scalars, type.substr(0, type.find_first_not_of(name_characters))) && !type.starts_with("__nv_fp");
}

}  // namespace warpgauge
