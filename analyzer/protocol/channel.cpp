#include "protocol/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "capsule/capsule_json.hpp"

namespace warpgauge {

WARPGAUGE_JSON_FIELDS(Pick, shape, launches)
WARPGAUGE_JSON_FIELDS(Request, task, selection, collect_counters, count_instructions, sample, experiments,
                      probes_addresses, candidate_counters, instruction_counters, pass, evict_l2, defer, defer_first,
                      prefers_runner, kill, timeout_seconds, first_sequence, last_sequence, in_rounds, timed_repeats,
                      budget_seconds, picks, find_origins, trace, started_at, sampling_interval_ns, capsule_folder,
                      lifts_all_memory, protocol)
WARPGAUGE_JSON_FIELDS(CounterPlan, counters, first_round, subsets, one_pass, is_taken)
WARPGAUGE_JSON_FIELDS(Variant, cubin, shape)
WARPGAUGE_JSON_FIELDS(Tolerance, type, relative, absolute)
WARPGAUGE_JSON_FIELDS(VariantOutcome, result, detail, largest_error)

// As a list, since there can be a hundred thousand.
inline void to_json(Json& json, const SavedWork::Piece& piece) {
  json = std::tie(piece.memory.base, piece.memory.size, piece.copy, piece.before, piece.after, piece.is_exposed);
}
inline void from_json(const Json& json, SavedWork::Piece& piece) {
  piece = {{json.at(0), json.at(1)}, json.at(2), json.at(3), json.at(4), json.at(5)};
}
inline void to_json(Json& json, const Patch& patch) { json = std::tie(patch.offset, patch.low, patch.high); }
inline void from_json(const Json& json, Patch& patch) { patch = {json.at(0), json.at(1), json.at(2)}; }
WARPGAUGE_JSON_FIELDS(PlannedExperiment, record, module, patches, ptx, carveout, warms_l2)
WARPGAUGE_JSON_FIELDS(AddressPlan, module, library, patches, markers, cached_copies, times_blocks)
WARPGAUGE_JSON_FIELDS(SavedWork::Allocation, memory, object, is_pinned)
WARPGAUGE_JSON_FIELDS(SavedWork::Step, kind, call, module, launch, node, experiments, addresses)
WARPGAUGE_JSON_FIELDS(SavedWork, allocations, pieces, temporaries, steps)

namespace message {
WARPGAUGE_JSON_FIELDS(Hello, process, name, rank, protocol, ranks)
WARPGAUGE_JSON_FIELDS(DeviceReady, device)
WARPGAUGE_JSON_FIELDS(KernelSeen, mangled)
WARPGAUGE_JSON_FIELDS(CountersReserved, sequences, runners)
WARPGAUGE_JSON_FIELDS(RoundDone, sequences)
WARPGAUGE_JSON_FIELDS(NextRound, counters)
WARPGAUGE_JSON_FIELDS(ExperimentsDone, sequences, results)
WARPGAUGE_JSON_FIELDS(NextExperiments, experiments)
WARPGAUGE_JSON_FIELDS(AddressQuery, sequences)
WARPGAUGE_JSON_FIELDS(AddressPlans, plans)
WARPGAUGE_JSON_FIELDS(AddressesDone, sequence, addresses)
WARPGAUGE_JSON_FIELDS(LaunchNote, sequence, note)
WARPGAUGE_JSON_FIELDS(Progress, activity, seconds_left)
WARPGAUGE_JSON_FIELDS(Cubin, module, functions)
WARPGAUGE_JSON_FIELDS(KernelTally, launches, last)
WARPGAUGE_JSON_FIELDS(Tally, matching, repeats, unlike_repeats, passed_over, nvtx_ranges)
WARPGAUGE_JSON_FIELDS(Image, sequence)
WARPGAUGE_JSON_FIELDS(Trouble, problem, stopped_program)
WARPGAUGE_JSON_FIELDS(Notice, text)
WARPGAUGE_JSON_FIELDS(TracePart, trace, work_count)
WARPGAUGE_JSON_FIELDS(OriginsPart, trace)
WARPGAUGE_JSON_FIELDS(OpenCapsule, file, tolerance, argument_types, verifies, unsafe_arrays)
WARPGAUGE_JSON_FIELDS(JudgeVariant, variant)
WARPGAUGE_JSON_FIELDS(MeasureVariants, request, variants)
WARPGAUGE_JSON_FIELDS(MeasureWork::Buffer, memory, handle)
WARPGAUGE_JSON_FIELDS(MeasureWork, request, device, budget_spent, buffers, works, task, holds_gpu_lock)
WARPGAUGE_JSON_FIELDS(RunnerEvent, kind, index, outcome)
}  // namespace message

namespace {

// A frame is this header, a JSON text, and the raw bytes or events of the messages that have them.
struct Header {
  std::uint64_t kind, text_size, bytes_size;
};

template <class Body>
Json encode(const Body& body) {
  if constexpr (std::is_empty_v<Body>) {
    return {};
  } else if constexpr (requires { body.launch; }) {
    Json json = body.launch;
    json["facts"] = body.launch.facts;
    json["counters"] = body.launch.counters;
    if (body.launch.counts) json["counts"] = *body.launch.counts;
    if (body.launch.samples) json["samples"] = *body.launch.samples;
    return json;
  } else {
    return body;
  }
}

template <class Body>
Body decode_as(const Json& json, std::string_view bytes) {
  Body body;
  if constexpr (requires { body.launch; }) {
    json.get_to(body.launch);
    json.at("facts").get_to(body.launch.facts);
    json.at("counters").get_to(body.launch.counters);
    const auto table = [&json](const char* key) {
      return json.contains(key) ? std::make_shared<InstructionTable>(json[key].get<InstructionTable>()) : nullptr;
    };
    body.launch.counts = table("counts");
    body.launch.samples = table("samples");
  } else if constexpr (!std::is_empty_v<Body>) {
    json.get_to(body);
  }
  if constexpr (requires { body.bytes; }) body.bytes = bytes;
  if constexpr (requires { body.trace.events; }) {
    body.trace.events.resize(bytes.size() / sizeof(Event));
    bytes.copy(reinterpret_cast<char*>(body.trace.events.data()), body.trace.events.size() * sizeof(Event));
  }
  return body;
}

template <std::size_t Kind = 0>
Message decode(std::uint64_t kind, const Json& json, std::string_view bytes) {
  if constexpr (Kind == std::variant_size_v<Message>) {
    throw MeasureError("the collector and the launcher come from different builds");
  } else {
    if (kind == Kind) return decode_as<std::variant_alternative_t<Kind, Message>>(json, bytes);
    return decode<Kind + 1>(kind, json, bytes);
  }
}

sockaddr_un address_of(const Path& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// MSG_NOSIGNAL: a launcher that has gone must not end the program with SIGPIPE.
bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

std::optional<Channel> Channel::connect(const Path& path) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = address_of(path);
  if (!socket || ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return std::nullopt;
  }
  return Channel(std::move(socket));
}

Descriptor Channel::listen(const Path& path) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un address = address_of(path);
  if (!socket || bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    throw MeasureError(concat("cannot listen on '", path.string(), "': ", system_error_text()));
  }
  return socket;
}

bool Channel::send(const Message& message) {
  return std::visit(
      [&](const auto& body) {
        const std::string text = json_fields::dump(encode(body));
        std::string_view bytes;
        if constexpr (requires { body.bytes; }) bytes = body.bytes;
        if constexpr (requires { body.trace.events; })
          bytes = {reinterpret_cast<const char*>(body.trace.events.data()), body.trace.events.size() * sizeof(Event)};
        const Header header{message.index(), text.size(), bytes.size()};
        const std::string start = std::string(reinterpret_cast<const char*>(&header), sizeof header) + text;
        return send_all(socket_.get(), start) && send_all(socket_.get(), bytes);
      },
      message);
}

std::optional<Message> Channel::receive() {
  do {
    if (auto message = take()) return message;
  } while (fill());
  return std::nullopt;
}

bool Channel::is_readable_within(std::chrono::milliseconds time) const {
  pollfd watched{socket_.get(), POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(time.count())) > 0;
}

bool Channel::fill() {
  constexpr std::size_t block = std::size_t{64} << 10U;
  buffer_.erase(0, std::exchange(consumed_, 0));
  const std::size_t held = buffer_.size();
  buffer_.resize(held + block);
  const ssize_t count = read(socket_.get(), buffer_.data() + held, block);
  const bool interrupted = count < 0 && errno == EINTR;
  buffer_.resize(held + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return count > 0 || interrupted;
}

std::optional<Message> Channel::take() {
  const std::string_view unread = std::string_view(buffer_).substr(consumed_);
  Header header{};
  if (unread.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, unread.data(), sizeof header);
  const std::string_view body = unread.substr(sizeof header);
  if (body.size() < header.text_size || body.size() - header.text_size < header.bytes_size) return std::nullopt;
  consumed_ += sizeof header + header.text_size + header.bytes_size;
  return decode(header.kind, Json::parse(body.substr(0, header.text_size)),
                body.substr(header.text_size, header.bytes_size));
}

}  // namespace warpgauge
