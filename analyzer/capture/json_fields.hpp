#pragma once

// The JSON form of the capture's data, shared by the capture file and the messages between collector and launcher.

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "capture/capture.hpp"

namespace warpgauge {

using Json = nlohmann::json;

namespace json_fields {

template <class T>
void write(Json& object, const char* key, const T& value) {
  object[key] = value;
}
template <class T>
void write(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

// An absent key keeps the default, so that later versions may add fields.
template <class T>
void read(const Json& object, const char* key, T& value) {
  if (const auto found = object.find(key); found != object.end()) found->get_to(value);
}
template <class T>
void read(const Json& object, const char* key, std::optional<T>& value) {
  if (const auto found = object.find(key); found != object.end()) value = found->template get<T>();
}

inline std::vector<double> read_numbers(const Json& array) {
  std::vector<double> numbers;
  numbers.reserve(array.size());
  for (const auto& item : array) {
    numbers.push_back(item.is_null() ? std::numeric_limits<double>::quiet_NaN() : item.get<double>());
  }
  return numbers;
}

inline std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace json_fields

#define WARPGAUGE_WRITE_FIELD(field) json_fields::write(json, #field, value.field);
#define WARPGAUGE_READ_FIELD(field) json_fields::read(json, #field, value.field);
#define WARPGAUGE_JSON_FIELDS(Type, ...)                                                   \
  inline void to_json(Json& json, const Type& value) {                                     \
    json = Json::object();                                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPGAUGE_WRITE_FIELD, __VA_ARGS__))          \
  }                                                                                        \
  inline void from_json(const Json& json, Type& value) { /* NOLINT(*-macro-parentheses) */ \
    if (!json.is_object()) throw std::invalid_argument("expected an object");              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPGAUGE_READ_FIELD, __VA_ARGS__))           \
  }

inline void to_json(Json& json, const Values& values) {
  json = Json::object();
  for (std::size_t i = 0; i < values.numbers.size(); ++i) json[(*values.names)[i]] = values.numbers[i];
}
inline void from_json(const Json& json, Values& values) {
  values = {std::make_shared<Strings>(keys_of(json.get_ref<const Json::object_t&>())), json_fields::read_numbers(json)};
}

inline void to_json(Json& json, const InstructionTable::Row& row) {
  json = Json::array({row.function, row.offset, row.values});
}
inline void from_json(const Json& json, InstructionTable::Row& row) {
  json.at(0).get_to(row.function);
  json.at(1).get_to(row.offset);
  json.at(2).get_to(row.values);
}

// An unknown name is read as the first enumerator in the list.
NLOHMANN_JSON_SERIALIZE_ENUM(Status,  // NOLINT(modernize-avoid-c-arrays)
                             {{Status::skipped, "skipped"},
                              {Status::partial, "partial"},
                              {Status::measured, "measured"}})

NLOHMANN_JSON_SERIALIZE_ENUM(NoteCode,  // NOLINT(modernize-avoid-c-arrays)
                             {{NoteCode::other, "other"},
                              {NoteCode::shared_gpu, "shared-gpu"},
                              {NoteCode::result_differs, "result-differs"},
                              {NoteCode::passes_differ, "passes-differ"},
                              {NoteCode::cpu_writes, "cpu-writes"},
                              {NoteCode::prints, "prints"},
                              {NoteCode::borrowed_range, "borrowed-range"},
                              {NoteCode::passed_over, "passed-over"},
                              {NoteCode::no_sass_text, "no-sass-text"},
                              {NoteCode::not_sampled, "not-sampled"},
                              {NoteCode::no_experiments, "no-experiments"},
                              {NoteCode::no_addresses, "no-addresses"}})
inline void to_json(Json& json, ProblemCode code) { json = name_of(code); }
inline void from_json(const Json& json, ProblemCode& code) { code = problem_code_named(json.get<std::string>()); }

WARPGAUGE_JSON_FIELDS(DeviceInfo, ordinal, name, chip, uuid, compute_capability, driver, cupti_version, cupti_path,
                      facts, absent_counters, planned_counters)
WARPGAUGE_JSON_FIELDS(InstructionTable, module, functions, columns, rows, runs, dropped)
WARPGAUGE_JSON_FIELDS(Problem, code, detail, remedy)
WARPGAUGE_JSON_FIELDS(Note, code, sentence)
WARPGAUGE_JSON_FIELDS(TensorExtent, bytes, tiled_bytes)
WARPGAUGE_JSON_FIELDS(ArgumentPointer, offset, allocation, bytes, tensor, is_managed)
WARPGAUGE_JSON_FIELDS(Experiment, change, offsets, is_one_line, timings, unchanged, problem, has_faulted)
NLOHMANN_JSON_SERIALIZE_ENUM(Space,  // NOLINT(modernize-avoid-c-arrays)
                             {{Space::global, "global"}, {Space::shared, "shared"}, {Space::local, "local"}})
WARPGAUGE_JSON_FIELDS(WarpAccess, lanes, base, offsets, has_excess)
WARPGAUGE_JSON_FIELDS(AccessRecord, offset, space, width, reads, writes, requests, lanes, ideal, excess, lowest,
                      highest, samples)
WARPGAUGE_JSON_FIELDS(ArrayRecord, pointer, address, size, read, written)
WARPGAUGE_JSON_FIELDS(Visits, offset, warps, threads)
WARPGAUGE_JSON_FIELDS(BlockRun, sm, start, end)
WARPGAUGE_JSON_FIELDS(Addresses, module, accesses, arrays, read, written, visits, blocks)
// The caller serialises the values and tables: the capture file shares them among launches, while the collector's
// messages do not.
WARPGAUGE_JSON_FIELDS(Launch, sequence, occurrence, repeats, process, process_name, host, rank, device, context, stream,
                      mangled, grid, block, dynamic_shared, nvtx_ranges, graph_node, pointers, status, problems, notes,
                      passes, replay_mode, cache_control, timings, module, like_before, traced_ns, unlike_repeats,
                      library, code, settings, test, scalars, parameters, experiments, addresses, without_counters,
                      tensors, source_text)
WARPGAUGE_JSON_FIELDS(Position, timer_readings, launch)
WARPGAUGE_JSON_FIELDS(Selection, include, exclude, name_base, skip, count, all_launches, devices, nvtx_include,
                      nvtx_exclude, from_start, delay, duration, only_final, final_launches)

}  // namespace warpgauge
