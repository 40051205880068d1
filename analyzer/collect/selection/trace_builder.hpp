#pragma once

#include <map>
#include <utility>

#include "capture/trace.hpp"

namespace warpgauge {

// Makes a trace in parts, so that the process need not hold it. Not thread-safe.
class TraceBuilder {
 public:
  std::uint32_t name(const std::string& text) { return number(names_, part_.names, text); }
  std::uint32_t kernel(const KernelShape& shape) { return number(kernels_, part_.kernels, shape); }
  std::uint32_t scope(const Scope& scope) { return number(scopes_, part_.scopes, scope); }
  // For Event::origin.
  std::uint32_t origin(const Origin& origin) { return number(origins_, part_.origins, origin) + 1; }
  void add(const Event& event) { part_.events.push_back(event); }

  [[nodiscard]] bool has_events() const { return !part_.events.empty(); }
  // What has been added since the last call.
  Trace take() { return std::exchange(part_, {}); }

 private:
  template <class Item>
  static std::uint32_t number(std::map<Item, std::uint32_t>& known, std::vector<Item>& fresh, const Item& item) {
    const auto [entry, is_new] = known.try_emplace(item, known.size());
    if (is_new) fresh.push_back(item);
    return entry->second;
  }

  Trace part_;
  std::map<std::string, std::uint32_t> names_;
  std::map<KernelShape, std::uint32_t> kernels_;
  std::map<Scope, std::uint32_t> scopes_;
  std::map<Origin, std::uint32_t> origins_;
};

}  // namespace warpgauge
