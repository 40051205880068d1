#include "run/backward_lines.hpp"

#include <map>

#include "protocol/messages.hpp"

namespace warpgauge {
namespace {

// `like` are the launches of one kernel by one kind of operator, such as one for each layer in each pass.
void fill_from_next_pass(const std::vector<Event*>& like, const Trace& launches) {
  const auto has_line = [&](std::size_t i) { return !launches.origins[like[i]->origin - 1].file.empty(); };
  std::size_t incomplete = like.size();  // the launches up to the last that has no line
  while (incomplete > 0 && has_line(incomplete - 1)) --incomplete;
  const auto repeats_after = [&](std::size_t period) {
    for (std::size_t i = 0; i + period < like.size(); ++i) {
      if (has_line(i) && like[i]->origin != like[i + period]->origin) return false;
    }
    return true;
  };
  // One pass outside the selection could be that of another model with the same layers.
  if (like.back()->track == message::OriginsPart::outside_selection && like.size() < 3 * incomplete) return;
  for (std::size_t period = incomplete; incomplete + period <= like.size(); ++period) {
    if (!repeats_after(period)) continue;
    for (std::size_t i = 0; i < incomplete; ++i) like[i]->origin = like[i + period]->origin;
    return;
  }
}

}  // namespace

void fill_first_backward_pass(Trace& launches) {
  using Kind = std::tuple<std::uint32_t, std::string_view, std::string_view, std::string_view>;
  std::map<Kind, std::vector<Event*>> by_kind;
  for (Event& launch : launches.events) {
    const Origin& origin = launches.origins[launch.origin - 1];
    if (!origin.backward.empty())
      by_kind[{launch.subject, origin.backward, origin.operation, origin.input_shapes}].push_back(&launch);
  }
  for (const auto& [kind, like] : by_kind) fill_from_next_pass(like, launches);
}

}  // namespace warpgauge
