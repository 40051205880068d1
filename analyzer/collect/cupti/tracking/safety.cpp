#include "collect/cupti/tracking/safety.hpp"

#include <map>

#include "base/text.hpp"

extern "C" const char warpgauge_safety[];

namespace warpgauge {
namespace {

struct Kind {
  std::map<std::string, Classed, std::less<>> exact;  // by name, or by number if it has one
  std::map<std::string, Safety> prefixes;
};

const Kind& kind_named(const std::string& name) {
  static const auto& kinds = *[] {
    const Strings classes{"harmless]", "tracked]", "waits]", "hides]", "forbids]"};
    auto* read = new std::map<std::string, Kind>;
    Kind* kind = nullptr;
    Safety safety{};
    for (const auto& line : split(warpgauge_safety, '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      const Strings words = split(line, ' ');
      if (line.starts_with('[')) {
        kind = &(*read)[words[0].substr(1)];
        safety = static_cast<Safety>(std::find(classes.begin(), classes.end(), words[1]) - classes.begin());
        continue;
      }
      for (const auto& word : kind != nullptr ? words : Strings()) {
        const Strings parts = split(word, '=');
        kind->exact[parts.back()] = {safety, parts.front()};
        if (word.ends_with('*')) kind->prefixes[word.substr(0, word.size() - 1)] = safety;
      }
    }
    return read;
  }();
  return kinds.at(name);
}

Classed look_up(const std::string& kind_name, std::string_view key) {
  const Kind& kind = kind_named(kind_name);
  if (const auto found = kind.exact.find(key); found != kind.exact.end()) return found->second;
  for (const auto& [prefix, safety] : kind.prefixes) {
    if (key.starts_with(prefix)) return {safety, std::string(key)};
  }
  return {Safety::forbids, std::string(key)};
}

}  // namespace

Safety safety_of_call(std::string_view name) { return look_up("call", name.substr(0, name.find('_'))).safety; }
Safety safety_of_external(std::string_view name) { return look_up("external", name).safety; }
Classed class_of_node(int type) { return look_up("node", std::to_string(type)); }
Classed class_of_attribute(int id) { return look_up("attribute", std::to_string(id)); }

}  // namespace warpgauge
