#include "run/preconditions.hpp"

#include "base/error.hpp"
#include "base/process.hpp"
#include "capsule/capsule_file.hpp"
#include "capture/capture_file.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {

Path private_file(const std::string& name) {
  Path path = own_executable().parent_path().parent_path() / "lib/warpgauge" / name;
  if (!exists(path))
    throw MeasureError(
        concat("'", path.string(), "' is missing; install warpgauge completely, with its lib/warpgauge folder"));
  return path;
}

void require_runnable(const Strings& command, const Path& folder, const Strings& suggestions) {
  if (command.empty()) throw InputError("name the program to run; see --help");
  const std::string program = has_text(command[0], "/") ? (folder / command[0]).string() : command[0];
  if (!find_on_path(program)) {
    std::error_code ignored;
    std::string cause = "no such program";
    if (std::filesystem::exists(program, ignored))
      cause = has_text(program, "/") ? "it is not executable" : concat("it is not on the PATH; write ./", program);
    if (is_capture_file(program)) cause = concat("it is a capture; use 'warpgauge report ", program, "'");
    if (exists(Path(program), ignored) && is_capsule(program))
      cause = "it is a capsule, which only profile, check and try take";
    throw InputError(concat("cannot run '", command[0], "': ", cause,
                            has_text(program, "/") ? "" : did_you_mean(program, suggestions)));
  }
  if (const auto why = why_no_gpu()) throw MeasureError(concat("cannot measure: ", *why, "."));
}

void require_known_counters(const Catalog& catalog, Strings counters) {
  std::erase_if(counters,
                [&catalog](const std::string& name) { return catalog.metrics[*catalog.find_metric(name)].built_in; });
  if (counters.empty()) return;
  Strings chips = known_chips();
  std::reverse(chips.begin(), chips.end());  // try the newest chips first, since they have the most counters
  Strings nearby;
  for (const auto& name : chips) {
    std::unique_ptr<ChipCounters> chip;
    try {
      chip = open_chip(name);
    } catch (const MeasureError&) {
      continue;  // CUPTI lists chips that its Range Profiler does not serve
    }
    std::erase_if(counters, [&chip](const std::string& counter) { return chip->has(counter); });
    if (counters.empty()) return;
    const std::string& counter = counters.front();
    const std::string base = counter.substr(0, counter.find('.'));
    if (const auto description = chip->describe(base)) {
      nearby.clear();
      for (const auto& suffix : description->suffixes) nearby.push_back(base + suffix);
    } else if (name == "GH100" && did_you_mean(counter, nearby).empty()) {
      for (const auto& other : chip->base_names()) nearby.push_back(other + counter.substr(base.size()));
    }
  }
  const std::string& mention = catalog.metrics[*catalog.find_metric(counters.front())].first_mention;
  throw InputError(concat(mention, mention.empty() ? "" : ": ", "unknown metric '", counters.front(),
                          "': no GPU has this counter", did_you_mean(counters.front(), nearby)));
}

void require_nvtx() {
  if (!built_with_nvtx())
    throw MeasureError("this warpgauge was built without NVTX's headers; install them and build again");
}

}  // namespace warpgauge
