// The timeline as JSON and as Trace Events. Events are written as text, since there can be millions.

#include "view/program/timeline.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "capture/json_fields.hpp"
#include "view/commands.hpp"
#include "view/json/json.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {
namespace {

std::string in_quotes(const std::string& text) { return std::string(trim(json_text(text, -1))); }

// A JSON list that grows at the end of a text, an item a line.
class List {
 public:
  explicit List(std::string& text) : text_(text) { text_ += '['; }
  List(const List&) = delete;
  List& operator=(const List&) = delete;
  ~List() { text_ += "\n]"; }

  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    text_ += std::exchange(empty_, false) ? "\n" : ",\n";
    more(format, std::forward<Values>(values)...);
  }
  template <class... Values>
  void more(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

 private:
  std::string& text_;
  bool empty_ = true;
};

// The subjects' names as JSON strings. It also reserves the most room in `text` that the events can need: untouched
// pages take no memory, while a string that grows holds two copies for a moment.
Strings quoted_names(const Lanes& lanes, std::string& text) {
  constexpr std::size_t most_besides_name = 200;
  Strings names;
  for (const Lanes::Subject& subject : lanes.subjects) names.push_back(in_quotes(subject.name));
  std::size_t size = text.size();
  for (const Lanes::Lane& lane : lanes.lanes) {
    for (const Lanes::Item& item : lane.items) size += names[item.subject].size() + most_besides_name;
  }
  for (const Lanes::Track& track : lanes.tracks) size += (track.end - track.first) * most_besides_name;
  text.reserve(size);
  return names;
}

Json lost_json(const Lanes& lanes) {
  Json lost = Json::array();
  for (const Lanes::Loss& loss : lanes.losses) {
    for (const auto& [start, end] : loss.spans) lost.push_back({lanes.since_start(start), lanes.since_start(end)});
  }
  return lost;
}

Json sampled_json(const Lanes& lanes, const SampledFigures& figures) {
  Json metrics = Json::object();
  for (const auto& [id, value] : figures.values)
    metrics[lanes.program.catalog.metrics[id].name.substr(sampled_prefix.size())] = value;
  return {{"metrics", std::move(metrics)},
          {"verdict", figures.verdict},
          {"summary", figures.summary},
          {"shared", figures.shared},
          {"missing", text_or_null(figures.missing)}};
}

Json kernels_json(const Lanes& lanes) {
  Json kernels = Json::array();
  for (const Lanes::Subject& subject : std::span(lanes.subjects).first(lanes.program.jobs.size())) {
    const Job& job = *subject.job;
    const KernelShape& shape = job.first().shape();
    kernels.push_back({{"name", subject.name},
                       {"mangled", shape.mangled},
                       {"grid", shape.grid},
                       {"block", shape.block},
                       {"calls", job.launches.size()},
                       {"total_ns", number_json(job.total)},
                       {"min_ns", number_json(job.shortest)},
                       {"max_ns", number_json(job.longest)},
                       {"sampled", sampled_json(lanes, subject.figures)},
                       {"command", command_for(job.first(), lanes.program.capture)}});
  }
  return kernels;
}

void write_events(std::string& text, const Lanes& lanes) {
  const Strings names = quoted_names(lanes, text);
  std::vector<std::pair<const Lanes::Item*, const Trace*>> all;
  for (const Lanes::Lane& lane : lanes.lanes) {
    for (const Lanes::Item& item : lane.items) all.emplace_back(&item, lane.trace);
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const auto& a, const auto& b) { return a.first->start < b.first->start; });
  List list(text);
  for (const auto& [item, trace] : all) {
    const Event& event = *item->event;
    list.add(R"({{"kind":"{}","name":{},"start_ns":{},"end_ns":{},"process":{},)", kind_name(event.kind),
             names[item->subject], lanes.since_start(item->start), lanes.since_start(event.end), trace->process);
    if (event.is_on_gpu()) list.more(R"("stream":{},"device":{})", event.track, event.device);
    if (!event.is_on_gpu()) list.more(R"("stream":null,"thread":{})", event.track);
    if (event.kind == EventKind::kernel) list.more(R"(,"kernel":{})", item->subject);
    if (item->start > event.start) list.more(R"(,"wait_ns":{})", item->start - event.start);
    if (event.bytes > 0) list.more(R"(,"bytes":{})", event.bytes);
    if (event.kind != EventKind::range) list.more(R"(,"call":{})", event.call);
    text += '}';
  }
}

}  // namespace

Json timeline_head_json(const Report& report, const Lanes& lanes) {
  Json head = run_json(report);
  for (const auto& note : notes_of(lanes)) head["notes"].push_back(note);
  head["span_ns"] = lanes.end - lanes.start;
  return head;
}

std::string render_timeline_json(const Report& report, const Lanes& lanes) {
  const ProgramReport& program = lanes.program;
  Json head = timeline_head_json(report, lanes);
  head.update({{"busy_ns", optional_json(program.time("program_busy"))},
               {"idle_ns", optional_json(program.time("program_idle"))},
               {"set_up_ns", optional_json(program.time("program_set_up"))},
               {"findings", program_findings_json(program)},
               {"kernels", kernels_json(lanes)},
               {"lost_samples", lost_json(lanes)}});
  std::string text = json_text(head);
  text.resize(text.rfind("\n}"));
  text += ",\n \"events\": ";
  write_events(text, lanes);
  text += ",\n \"series\": {";
  for (const Lanes::Track& track : lanes.tracks) {
    text += concat(&track == lanes.tracks.data() ? "" : ",", in_quotes(track.name), ": ");
    const Samples& samples = *track.series->samples;
    List list(text);
    for (std::size_t i = track.first; i < track.end; ++i)
      list.add("[{},{}]", lanes.since_start(std::midpoint(samples.starts[i], samples.ends[i])), (*track.values)[i]);
  }
  text += "}\n}\n";
  return text;
}

// The format wants the slices of a thread to nest, so each lane becomes a thread. Times are microseconds.
std::string render_timeline_trace(const Lanes& lanes) {
  const auto us = [&lanes](std::uint64_t time) { return static_cast<double>(lanes.since_start(time)) / 1e3; };
  std::string text = R"({"displayTimeUnit":"ns","traceEvents":)";
  const Strings names = quoted_names(lanes, text);
  {
    List list(text);
    const auto name_thread = [&list](std::size_t thread, const std::string& title) {
      list.add(R"({{"ph":"M","name":"thread_name","pid":1,"tid":{},"args":{{"name":{}}}}})", thread, in_quotes(title));
    };
    const auto add_slice = [&](std::size_t thread, const std::string& name, const std::string& kind,
                               std::uint64_t start, std::uint64_t end) {
      list.add(R"({{"ph":"X","name":{},"cat":"{}","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f})", name, kind, thread,
               us(start), us(end) - us(start));
    };
    list.add(R"({{"ph":"M","name":"process_name","pid":1,"args":{{"name":{}}}}})",
             in_quotes(join(lanes.program.capture.command, " ")));
    std::size_t thread = 1;
    for (const Lanes::Lane& lane : lanes.lanes) {
      name_thread(++thread, lane.title);
      for (const Lanes::Item& item : lane.items) {
        add_slice(thread, names[item.subject], kind_name(item.event->kind), item.start, item.event->end);
        if (item.event->bytes > 0) list.more(R"(,"args":{{"bytes":{}}})", item.event->bytes);
        text += '}';
      }
    }
    for (const Lanes::Loss& loss : lanes.losses) {
      name_thread(++thread, loss.title);
      for (const auto& [start, end] : loss.spans) {
        add_slice(thread, in_quotes("lost samples"), "lost", start, end);
        text += '}';
      }
    }
    for (const Lanes::Track& track : lanes.tracks) {
      const std::string name = in_quotes(track.name);
      for (std::size_t i = track.first; i < track.end; ++i) {
        list.add(R"({{"ph":"C","name":{},"pid":1,"ts":{:.3f},"args":{{"{}":{}}}}})", name,
                 us(track.series->samples->starts[i]), track.metric->unit == "share" ? "share" : "value",
                 (*track.values)[i]);
      }
    }
  }
  text += "}\n";
  return text;
}

}  // namespace warpgauge
