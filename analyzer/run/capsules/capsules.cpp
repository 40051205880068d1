#include "run/capsules/capsules.hpp"

#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

// The parameters of "void f<int, 3>(float const*, Pair<int, int>)".
Strings parameter_types(const std::string& demangled) {
  Strings types;
  int depth = 0;
  for (std::size_t at = demangled.size(), end = at - 1; demangled.ends_with(')') && at-- > 0;) {
    const char sign = demangled[at];
    depth += int{sign == ')' || sign == '>'} - int{sign == '(' || sign == '<'};
    if (depth > 1 || (depth == 1 && sign != ',')) continue;
    types.emplace(types.begin(), trim(std::string_view(demangled).substr(at + 1, end - at - 1)));
    end = at;
    if (depth == 0) break;
  }
  return types;
}

ElementType element_type_of(std::string pointer) {
  using enum ElementType;
  static const std::map<std::string, ElementType> types{
      {"float", f32},           {"double", f64},         {"__half", f16},         {"c10::Half", f16},
      {"cutlass::half_t", f16}, {"__nv_bfloat16", bf16}, {"c10::BFloat16", bf16}, {"cutlass::bfloat16_t", bf16},
      {"bool", int8},           {"char", int8},          {"short", int16},        {"int", int32},
      {"long", int64},          {"longlong", int64}};
  if (!pointer.ends_with('*')) return unknown;
  pointer.pop_back();
  for (const char* qualifier : {" const", " volatile", "unsigned ", "signed ", " "})
    pointer = replace_all(pointer, qualifier, "");
  // A vector type, such as float4 or __half2, ends with its length.
  if (!types.contains(pointer) && !pointer.empty() && has_text("234", pointer.substr(pointer.size() - 1)))
    pointer.pop_back();
  return types.contains(pointer) ? types.at(pointer) : unknown;
}

}  // namespace

std::vector<ElementType> argument_types_of(const Capsule& capsule) {
  std::vector<ElementType> types;
  for (const auto& type : parameter_types(KernelName(capsule.shape.mangled).demangled))
    types.push_back(element_type_of(type));
  if (types.size() != capsule.parameters.size()) types.clear();
  return types;
}

// A bare name is a program on the PATH, even if a capsule of that name lies in the folder.
bool names_a_capsule(const Strings& command, const Path& folder) {
  if (command.empty() || (!has_text(command[0], "/") && !command[0].ends_with(capsule_extension))) return false;
  return is_capsule(folder / command[0]);
}

Capture measure_capsule(const Catalog& catalog, const Contents& contents, const Settings& settings,
                        const Strings& command, const SpawnOptions& spawn) {
  if (command.size() > 1)
    throw InputError(concat("a capsule takes no arguments; put '", command[1], "' before '", command[0], "'"));
  const CapsuleFile file(spawn.folder / command[0]);
  file.verify();
  if (const auto why = why_no_gpu()) throw MeasureError(concat("cannot measure: ", *why, "."));
  const TemporaryFolder folder;
  const Path error = folder.path() / "error";
  Capture capture =
      measure(catalog, contents, settings, {private_file(runner_file), "launch", command[0], error}, spawn);
  if (capture.launches.empty() && exists(error))
    throw MeasureError("cannot run the capsule: " + read_file(error, std::size_t{1} << 20U));

  capture.command = command;
  capture.sources = file.capsule.sources;
  for (Launch& launch : capture.launches) {
    launch.pointers = file.capsule.pointers;  // the runner maps whole pages, so its allocations are larger
    launch.settings = file.capsule.settings;
    launch.library = file.capsule.library;
  }
  return capture;
}

}  // namespace warpgauge
