#include "capture/trace_json.hpp"

namespace warpgauge {
namespace {

template <class Visit>
void for_each_plain_column(Visit visit) {
  visit("bytes", &Event::bytes);
  visit("subject", &Event::subject);
  visit("track", &Event::track);
  visit("scope", &Event::scope);
  visit("origin", &Event::origin);
  visit("device", &Event::device);
  visit("kind", &Event::kind);
  visit("pageable", &Event::pageable);
  visit("direction", &Event::direction);
}

}  // namespace

Json events_json(std::span<const Event> events) {
  Json columns;
  const auto add = [&](const char* name, auto value_of) {
    std::vector<std::int64_t> column;
    column.reserve(events.size());
    Event previous;
    for (const Event& event : events)
      column.push_back(static_cast<std::int64_t>(value_of(event, std::exchange(previous, event))));
    columns[name] = column;
  };
  add("start", [](const Event& event, const Event& previous) { return event.start - previous.start; });
  add("duration", [](const Event& event, const Event&) { return event.end - event.start; });
  add("call", [](const Event& event, const Event& previous) { return std::int64_t{event.call} - previous.call; });
  for_each_plain_column([&](const char* name, auto field) {
    add(name, [field](const Event& event, const Event&) { return event.*field; });
  });
  return columns;
}

std::vector<Event> read_events(const Json& columns) {
  std::vector<Event> events(columns.at("start").size());
  const auto take = [&](const char* name, auto set) {
    const auto column = columns.at(name).get<std::vector<std::int64_t>>();
    if (column.size() != events.size()) throw std::invalid_argument("malformed events");
    for (std::size_t i = 0; i < events.size(); ++i)
      set(events[i], i > 0 ? events[i - 1] : Event(), static_cast<std::uint64_t>(column[i]));
  };
  take("start", [](Event& event, const Event& previous, std::uint64_t step) { event.start = previous.start + step; });
  take("duration", [](Event& event, const Event&, std::uint64_t duration) { event.end = event.start + duration; });
  take("call", [](Event& event, const Event& previous, std::uint64_t step) {
    event.call = static_cast<std::uint32_t>(previous.call + step);
  });
  for_each_plain_column([&]<class Field>(const char* name, Field Event::*field) {
    take(name, [field](Event& event, const Event&, std::uint64_t value) { event.*field = static_cast<Field>(value); });
  });
  return events;
}

}  // namespace warpgauge
