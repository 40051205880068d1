#pragma once

#include <string>
#include <string_view>

namespace warpgauge {

// The classes of safety.txt, which explains them.
enum class Safety { harmless, tracked, waits, hides, forbids };

struct Classed {
  Safety safety = Safety::forbids;
  std::string name;
};

// The name may end in _v2 or the like.
Safety safety_of_call(std::string_view name);
Safety safety_of_external(std::string_view name);
// An unknown one is named by its number.
Classed class_of_node(int type);
Classed class_of_attribute(int id);

}  // namespace warpgauge
