#include "capture/capture_file.hpp"

#include <bit>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "capture/container.hpp"
#include "capture/trace_json.hpp"
#include "capture/upgrade.hpp"

namespace warpgauge {

inline void to_json(Json& json, const SourcePlace& place) { json = Json::array({place.file, place.line}); }
inline void from_json(const Json& json, SourcePlace& place) {
  json.at(0).get_to(place.file);
  json.at(1).get_to(place.line);
}
inline void to_json(Json& json, const Instruction& i) {
  json = Json::array({i.offset, i.text, i.control, i.label, i.places, i.ptx_line});
}
inline void from_json(const Json& json, Instruction& i) {
  json.at(0).get_to(i.offset);
  json.at(1).get_to(i.text);
  json.at(2).get_to(i.control);
  json.at(3).get_to(i.label);
  json.at(4).get_to(i.places);
  json.at(5).get_to(i.ptx_line);
}
WARPGAUGE_JSON_FIELDS(FunctionCode, module, name, arch, compiler, debug_build, registers, stack_bytes, shared_bytes,
                      files, instructions, ptx)
WARPGAUGE_JSON_FIELDS(Capture, tool_version, command, folder, sections, requested_metrics, problems, notes,
                      program_failure, filtered, has_every_kernel, has_ranges, filters)

namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 30U;

class Writer {
 public:
  std::string write(const Capture& capture) {
    Json run = capture;
    if (!capture.traces.empty()) run["traced"] = capture.traced;
    record("run", run);
    for (const auto& device : capture.devices) record("device", device);
    // NVIDIA's licence forbids copying the code of its closed libraries, wherever this capture came from.
    std::set<std::string> closed;
    for (const auto& launch : capture.launches) {
      if (!launch.is_closed()) continue;
      if (!launch.module.empty()) closed.insert(launch.module);
      if (launch.counts) closed.insert(launch.counts->module);
      if (launch.samples) closed.insert(launch.samples->module);
    }
    for (const auto& function : capture.functions) {
      if (!closed.contains(function.module)) record("function", function);
    }
    for (const auto& [path, lines] : capture.sources) record("source", {{"path", path}, {"lines", lines}});
    for (const auto& launch : capture.launches) {
      Json json = launch;
      json["facts"] = shared_values(launch.facts);
      json["counters"] = shared_values(launch.counters);
      for (const auto& [key, table] : {std::pair{"counts", launch.counts}, std::pair{"samples", launch.samples}}) {
        if (table && !closed.contains(table->module)) json[key] = shared("table", *table);
      }
      record("launch", json);
    }
    for (const Trace& trace : capture.traces) write_trace(trace);
    return pack_records(text_, capture_format_version);
  }

 private:
  void record(const char* kind, const Json& body) { text_ += concat(kind, ' ', json_fields::dump(body), '\n'); }

  void write_trace(const Trace& trace) {
    constexpr std::size_t events_a_record = 16384;
    record("trace", trace);
    for (std::span rest = trace.events; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), events_a_record);
      record("events", events_json(rest.first(count)));
      rest = rest.subspan(count);
    }
  }

  // Writes a record unless an identical one was written earlier, and returns its index among the records of its kind.
  std::size_t shared(const char* kind, const Json& body) {
    auto& numbers = written_[kind];
    const auto [entry, fresh] = numbers.try_emplace(json_fields::dump(body), numbers.size());
    if (fresh) text_ += concat(kind, ' ', entry->first, '\n');
    return entry->second;
  }

  Json shared_values(const Values& values) { return Json::array({shared("names", *values.names), values.numbers}); }

  std::string text_;
  std::map<std::string, std::map<std::string, std::size_t>> written_;
};

void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

void check(const Addresses& addresses) {
  constexpr std::int64_t farthest = std::int64_t{1} << 60U;
  for (const AccessRecord& access : addresses.accesses) {
    require(std::has_single_bit(access.width) && access.width <= 32 && access.requests > 0, "malformed access");
    for (const WarpAccess& sample : access.samples) {
      const auto is_near = [](std::int64_t offset) { return offset > -farthest && offset < farthest; };
      require(sample.lanes != 0 && std::cmp_equal(std::popcount(sample.lanes), sample.offsets.size()) &&
                  std::all_of(sample.offsets.begin(), sample.offsets.end(), is_near),
              "malformed addresses");
    }
  }
  for (const BlockRun& block : addresses.blocks)
    require(block.start <= block.end && block.sm < 4096, "malformed block");
}

class Reader {
 public:
  explicit Reader(std::uint32_t version) : upgrade_(version) {}

  void read(std::string_view line) {
    const std::size_t gap = line.find(' ');
    require(gap != std::string_view::npos, "a record has no kind");
    const std::string_view kind = line.substr(0, gap);
    require((kind == "run") != started_, "the run record must come first, and once");
    started_ = true;
    Json body = Json::parse(line.substr(gap));
    upgrade_.record(kind, body);
    if (kind == "run") read_run(body);
    if (kind == "device") capture_.devices.push_back(body.get<DeviceInfo>());
    if (kind == "function") read_function(body);
    if (kind == "source") body.at("lines").get_to(capture_.sources[body.at("path").get<std::string>()]);
    if (kind == "names") read_names(body);
    if (kind == "table") read_table(body);
    if (kind == "launch") read_launch(body);
    if (kind == "trace") capture_.traces.push_back(body.get<Trace>());
    if (kind == "events") {
      require(!capture_.traces.empty(), "events without a trace");
      append(capture_.traces.back().events, read_events(body));
    }
  }

  Capture finish() {
    require(started_, "it has no records");
    for (const Trace& trace : capture_.traces) trace.check();
    upgrade_.finish(capture_);
    return std::move(capture_);
  }

 private:
  void read_run(const Json& body) {
    body.get_to(capture_);
    json_fields::read(body, "traced", capture_.traced);
  }

  void read_function(const Json& body) {
    const auto& function = capture_.functions.emplace_back(body.get<FunctionCode>());
    for (const auto& instruction : function.instructions) {
      require(&instruction == function.instructions.data() || (&instruction - 1)->offset < instruction.offset,
              "instructions are out of order");
      for (const auto& place : instruction.places) require(place.file < function.files.size(), "unknown source file");
    }
  }

  void read_names(const Json& body) {
    const auto& names = names_.emplace_back(std::make_shared<Strings>(body.get<Strings>()));
    require(std::adjacent_find(names->begin(), names->end(), std::greater_equal<>()) == names->end(), "unsorted names");
  }

  void read_table(const Json& body) {
    const auto& table = tables_.emplace_back(std::make_shared<InstructionTable>(body.get<InstructionTable>()));
    for (const auto& row : table->rows) {
      require(row.function < table->functions.size() && row.values.size() == table->columns.size(), "malformed table");
    }
  }

  [[nodiscard]] Values read_values(const Json& pair) const {
    const auto index = pair.at(0).get<std::size_t>();
    require(index < names_.size() && names_[index]->size() == pair.at(1).size(), "values do not match their names");
    return {names_[index], json_fields::read_numbers(pair[1])};
  }

  [[nodiscard]] std::shared_ptr<const InstructionTable> table_of(const Json& launch, const char* key) const {
    if (!launch.contains(key)) return nullptr;
    const auto index = launch[key].get<std::size_t>();
    require(index < tables_.size(), "unknown table");
    return tables_[index];
  }

  void read_launch(const Json& body) {
    auto& launch = capture_.launches.emplace_back(body.get<Launch>());
    require(launch.device < capture_.devices.size(), "unknown device");
    if (launch.addresses) check(*launch.addresses);
    launch.facts = read_values(body.at("facts"));
    launch.counters = read_values(body.at("counters"));
    launch.counts = table_of(body, "counts");
    launch.samples = table_of(body, "samples");
  }

  CaptureUpgrade upgrade_;
  bool started_ = false;
  Capture capture_;
  std::vector<std::shared_ptr<const Strings>> names_;
  std::vector<std::shared_ptr<const InstructionTable>> tables_;
};

}  // namespace

std::string encode_capture(const Capture& capture) { return Writer().write(capture); }

Capture decode_capture(std::string_view bytes, const std::string& name) {
  try {
    Reader reader(container_version(bytes, capture_format_version));
    unpack_records(bytes, [&reader](std::string_view line) { reader.read(line); });
    return reader.finish();
  } catch (const InputError& error) {
    throw InputError(concat("'", name, "' ", error.what()));
  } catch (const std::exception& error) {
    throw InputError(concat("'", name, "' is corrupt: ", std::string_view(error.what()).substr(0, 200)));
  }
}

Capture load_capture(const Path& path) {
  if (path.extension() == ".ncu-rep") {
    throw InputError(
        concat("'", path.string(), "': .ncu-rep files are not read; profile again with -o to save a capture"));
  }
  std::error_code ignored;
  const Path named =
      exists(path, ignored) || !exists(Path(path.string() + ".wgcap"), ignored) ? path : Path(path.string() + ".wgcap");
  // Check the header first, to avoid reading the whole of a huge file that is not a capture.
  if (const std::string start = read_file_start(named, container_header_size);
      start.size() == container_header_size && !has_container_magic(start)) {
    throw InputError(concat("'", named.string(), "' is not a warpgauge capture"));
  }
  return decode_capture(read_file(named, max_file_bytes), named.string());
}

bool is_capture_file(const Path& path) { return has_container_magic(read_file_start(path, container_header_size)); }

}  // namespace warpgauge
