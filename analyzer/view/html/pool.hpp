#pragma once

#include <unordered_map>

#include "capture/json_fields.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {

// A list that keeps equal items once. Launches refer to an item by its index, which keeps the page small.
class Pool {
 public:
  // Returns the index.
  std::size_t add(Json item) {
    const auto [entry, fresh] = indices_.try_emplace(json_text(item, -1), items.size());
    if (fresh) items.push_back(std::move(item));
    return entry->second;
  }

  Json items = Json::array();

 private:
  std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace warpgauge
