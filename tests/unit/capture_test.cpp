#include <sys/socket.h>
#include <zstd.h>

#include <cmath>
#include <random>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "capture/capture_file.hpp"
#include "capture/container.hpp"
#include "protocol/channel.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

class RandomCapture {
 public:
  explicit RandomCapture(unsigned seed) : random_(seed) {}

  Capture capture() {
    Capture made{text(), texts(), text(), texts(), texts(), problems(), notes(), text()};
    for (int i = 0; i < 2; ++i)
      made.devices.push_back({i, text(), text(), text(), text(), text(), text(), text(), values(), texts(), texts()});
    for (auto n = 1 + random_() % 4; n > 0; --n) made.launches.push_back(launch());
    FunctionCode function{text(), text(), text(), text(), coin(), small(), std::nullopt, 0};
    function.instructions = {{0, text(), small(), text(), {function.place(text(), small())}, small()}, {16}};
    function.ptx[small()] = text();
    made.functions.push_back(function);
    made.sources[text()][small()] = text();
    return made;
  }

  Launch launch() {
    const auto status = static_cast<Status>(random_() % 3);
    return {random_(),
            random_(),
            random_(),
            random_(),
            -1,
            text(),
            text(),
            text(),
            small() % 2,
            random_(),
            random_(),
            text(),
            coin() ? Library(text()) : std::nullopt,
            small(),
            text(),
            text(),
            {-1, small()},
            {{text(), text()}},
            text(),
            {small(), small(), small()},
            {small(), small(), small()},
            random_(),
            texts(),
            coin(),
            {{small(), small(), random_()}},
            text(),
            random_(),
            coin() ? std::optional(number()) : std::nullopt,
            status,
            problems(),
            notes(),
            small(),
            text(),
            text(),
            values(),
            values(),
            {number(), number()},
            table(),
            table(),
            {{text(), {small()}, coin(), {number()}, {number()}, text(), coin()}},
            Addresses{text(),
                      {{small(),
                        Space::shared,
                        4,
                        coin(),
                        coin(),
                        1,
                        small(),
                        small(),
                        small(),
                        small(),
                        small(),
                        {{5, small(), {0, -8}, coin()}}}},
                      {{small(), small(), small(), small(), small()}},
                      small(),
                      std::nullopt,
                      {{small(), small(), small()}},
                      {{1, 2, 3}}},
            coin(),
            {small()}};
  }

 private:
  bool coin() { return random_() % 2 == 0; }
  std::uint32_t small() { return static_cast<std::uint32_t>(random_()); }
  double number() { return std::ldexp(double(small()) - 2e9, int(random_() % 200) - 100); }
  std::string text() {
    static const Strings pieces{"a", "\"", "\\", "\n", "[", "{", ",", " ", "é", "\x1B", std::string(1, '\0')};
    std::string made;
    for (auto n = random_() % 6; n > 0; --n) made += pieces[random_() % pieces.size()];
    return made;
  }
  Strings texts() { return coin() ? Strings() : Strings{text(), text()}; }
  Problems problems() {
    return coin() ? Problems() : Problems{{problem_table()[random_() % problem_table().size()].code, text(), text()}};
  }
  Notes notes() { return coin() ? Notes() : Notes{{coin() ? NoteCode::shared_gpu : NoteCode::prints, text()}}; }
  Values values() { return coin() ? Values() : Values::from({{"unavailable", std::nan("")}, {text(), number()}}); }
  std::shared_ptr<InstructionTable> table() {
    if (coin()) return nullptr;
    return std::make_shared<InstructionTable>(
        InstructionTable{text(), {text()}, {text()}, {{0, small(), {random_()}}}, random_(), random_()});
  }

  std::mt19937_64 random_;
};

bool same(const Values& a, const Values& b) {
  const auto equal = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return *a.names == *b.names &&
         std::equal(a.numbers.begin(), a.numbers.end(), b.numbers.begin(), b.numbers.end(), equal);
}

bool same(const Launch& a, const Launch& b) {
  const auto plain = [](const Launch& l) {
    return std::tie(l.sequence, l.occurrence, l.repeats, l.process, l.process_name, l.host, l.rank, l.device, l.context,
                    l.stream, l.mangled, l.grid, l.block, l.dynamic_shared, l.nvtx_ranges, l.graph_node, l.status,
                    l.problems, l.notes, l.passes, l.replay_mode, l.cache_control, l.timings, l.unlike_repeats,
                    l.library, l.code, l.settings, l.test, l.scalars, l.tensors);
  };
  const auto same_table = [](const auto& x, const auto& y) { return x && y ? *x == *y : x == y; };
  return plain(a) == plain(b) && same(a.facts, b.facts) && same(a.counters, b.counters) &&
         same_table(a.counts, b.counts) && same_table(a.samples, b.samples);
}

bool same(const DeviceInfo& a, const DeviceInfo& b) {
  const auto plain = [](const DeviceInfo& d) {
    return std::tie(d.ordinal, d.name, d.chip, d.uuid, d.compute_capability, d.driver, d.cupti_version, d.cupti_path,
                    d.absent_counters, d.planned_counters);
  };
  return plain(a) == plain(b) && same(a.facts, b.facts);
}

bool same(const Instruction& a, const Instruction& b) {
  const auto plain = [](const Instruction& i) {
    return std::tie(i.offset, i.text, i.control, i.label, i.places, i.ptx_line);
  };
  return plain(a) == plain(b);
}

template <class Item>
bool same(const std::vector<Item>& a, const std::vector<Item>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Item& x, const Item& y) { return same(x, y); });
}

bool same(const Capture& a, const Capture& b) {
  const auto plain = [](const Capture& c) {
    const FunctionCode& f = c.functions.at(0);
    return std::tie(c.tool_version, c.command, c.folder, c.sections, c.requested_metrics, c.problems, c.notes,
                    c.program_failure, c.sources, f.module, f.name, f.arch, f.compiler, f.debug_build, f.registers,
                    f.stack_bytes, f.shared_bytes, f.files, f.ptx);
  };
  return plain(a) == plain(b) && same(a.devices, b.devices) && same(a.launches, b.launches) &&
         same(a.functions[0].instructions, b.functions[0].instructions);
}

std::string refusal(std::string_view bytes) {
  return complaint<InputError>([bytes] { decode_capture(bytes, "x.wgcap"); });
}

std::string bomb(const std::string& piece, std::size_t times) {
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  std::string frame(std::size_t{4} << 20U, '\0');
  ZSTD_outBuffer output{frame.data(), frame.size(), 0};
  for (std::size_t i = 1; i <= times; ++i) {
    ZSTD_inBuffer input{piece.data(), piece.size(), 0};
    ZSTD_compressStream2(context, &output, &input, i == times ? ZSTD_e_end : ZSTD_e_flush);
  }
  ZSTD_freeCCtx(context);
  return pack_records("", capture_format_version).substr(0, container_header_size) + frame.substr(0, output.pos);
}

std::pair<Channel, Channel> connected() {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

}  // namespace

TEST_CASE("Random captures come back as they were saved") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Capture capture = RandomCapture(seed).capture();
    REQUIRE(same(decode_capture(encode_capture(capture), "x"), capture));
  }
}

TEST_CASE("A capture cut to any length is refused") {
  const std::string bytes = encode_capture(RandomCapture(1).capture());
  CHECK(refusal("") == "'x.wgcap' is empty");
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CAPTURE(size);
    REQUIRE(refusal(bytes.substr(0, size)) == "'x.wgcap' is truncated");
  }
  CHECK_THAT(refusal(bytes + "x"), says("after its last record"));
}

TEST_CASE("No flipped bit changes what a capture says") {
  const Capture capture = RandomCapture(2).capture();
  const std::string bytes = encode_capture(capture);
  for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += bit < 256 ? 1 : 7) {
    CAPTURE(bit);
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    try {
      // zstd has bits that mean nothing.
      const bool unchanged = same(decode_capture(damaged, "x.wgcap"), capture);
      REQUIRE(unchanged);
    } catch (const InputError& error) {
      REQUIRE_THAT(error.what(), says("'x.wgcap' "));
    }
  }
}

TEST_CASE("Other files and newer versions are named as such") {
  CHECK_THAT(refusal("{\"schema\": 1, \"launches\": []}"), says("not a warpgauge capture"));
  CHECK_THAT(refusal(pack_records("run {}\n", capture_format_version + 1)), says("upgrade warpgauge"));
}

TEST_CASE("Unknown records and fields are passed over") {
  const std::string bytes = pack_records("run {\"folder\":\"/a\",\"new\":1}\nnew []\n", capture_format_version);
  CHECK(decode_capture(bytes, "x").folder == "/a");
}

TEST_CASE("Records that contradict each other are refused") {
  const std::string start = "run {}\ndevice {}\nnames []\n";
  const auto [records, reason] = GENERATE_COPY(table<std::string, std::string>({
      {"", "no records"},
      {"device {}\n", "must come first"},
      {"run {\"command\":7}\n", "is corrupt"},
      {start + "names [\"b\",\"a\"]\n", "unsorted"},
      {start + "launch {\"device\":1}\n", "unknown device"},
      {start + "launch {\"facts\":[0,[1]]}\n", "do not match"},
      {start + "launch {\"facts\":[0,[]],\"counters\":[0,[]],\"counts\":0}\n", "unknown table"},
      {start + "table {\"rows\":[[0,0,[]]]}\n", "malformed table"},
      {start + "function {\"instructions\":[[0,\"\",0,\"\",[[0,1]],0]]}\n", "unknown source file"},
  }));
  CHECK_THAT(refusal(pack_records(records, capture_format_version)), says(reason));
}

TEST_CASE("Decompression bombs are refused before any record is read") {
  constexpr std::size_t block = 100000;
  CHECK_THAT(refusal(bomb(std::string(block, 'a'), 3000)), says("larger than 256 MiB"));
  CHECK_THAT(refusal(bomb(std::string(block, '\n'), 1000)), says("4 million records"));
  CHECK_THAT(refusal(bomb(std::string(block, 'a') + '\n', 45000)), says("more than 4 GiB"));
  CHECK_THAT(refusal(bomb("run " + std::string(block, '[') + '\n', 1)), says("is corrupt"));
}

TEST_CASE("A capture is found with or without its extension") {
  const TemporaryFolder folder;
  const Capture capture = RandomCapture(3).capture();
  write_file(folder.path() / "run.wgcap", encode_capture(capture));
  CHECK(is_capture_file(folder.path() / "run.wgcap"));
  CHECK(same(load_capture(folder.path() / "run"), capture));
  CHECK_THAT(complaint<InputError>([&] { load_capture(folder.path() / "other"); }), says("other': No such file"));
}

TEST_CASE("Appended launches keep their devices") {
  Capture both = RandomCapture(4).capture();
  const Capture second = RandomCapture(5).capture();
  both.append(second);
  CHECK(same(both.devices.at(both.launches.back().device), second.devices[second.launches.back().device]));
}

TEST_CASE("A launch keeps its worst status, and each reason once") {
  Launch launch;
  launch.fail(Status::skipped, {ProblemCode::lost, "One.", ""});
  launch.fail(Status::partial, {ProblemCode::timeout, "Two.", ""});
  launch.fail(Status::partial, {ProblemCode::lost, "One.", ""});
  CHECK(launch.status == Status::skipped);
  CHECK(launch.problem() == "One. Two.");
}

TEST_CASE("Problems that an earlier release saved as text are kept") {
  const Capture capture = decode_capture(pack_records(R"(run {"problems":["Of the run."]}
device {}
names []
launch {"facts":[0,[]],"counters":[0,[]],"status":"skipped","problem":"Of the launch."}
)",
                                                      1),
                                         "x");
  CHECK(capture.problems == Problems{{ProblemCode::unclassified, "Of the run.", ""}});
  CHECK(capture.launches.at(0).problem() == "Of the launch.");
}

TEST_CASE("A capture of version 1 knows a shared GPU by its note, and a copy's direction by its name") {
  const Path recordings = Path(WARPGAUGE_SOURCE_DIR) / "tests/recordings";
  CHECK(has_code(load_capture(recordings / "turns/busy-100").launches.at(0).notes, NoteCode::shared_gpu));
  CHECK(!has_code(load_capture(recordings / "turns/alone-100").launches.at(0).notes, NoteCode::shared_gpu));
  const Capture saved_again = decode_capture(encode_capture(load_capture(recordings / "programs/pipeline")), "x");
  const Trace& trace = saved_again.traces.at(0);
  std::set<CopyDirection> seen;
  for (const Event& event : trace.events) {
    seen.insert(event.direction);
    CHECK(name_of(event.direction) == (event.kind == EventKind::copy ? trace.names[event.subject] : ""));
  }
  CHECK(seen.contains(CopyDirection::to_device));
  CHECK(saved_again.devices.at(0).planned_counters.size() > saved_again.launches.at(0).counters.numbers.size());
}

TEST_CASE("docs/messages.md lists every problem under the heading of its effect") {
  const std::map<std::string, ProblemEffect> headings{{"## Nothing could be measured", ProblemEffect::nothing_measured},
                                                      {"## A launch was skipped", ProblemEffect::launch_skipped},
                                                      {"## A measurement is incomplete", ProblemEffect::incomplete}};
  std::map<std::string, ProblemEffect> documented;
  ProblemEffect effect{};
  for (const auto& line : lines_of(read_file(Path(WARPGAUGE_SOURCE_DIR) / "docs/messages.md", 1U << 20U))) {
    if (line.starts_with("## ")) effect = headings.at(line);
    if (!line.starts_with("| `")) continue;
    const Strings pieces = split(split(line, '|').at(1), '`');
    for (std::size_t i = 1; i < pieces.size(); i += 2) documented[pieces[i]] = effect;
  }
  std::map<std::string, ProblemEffect> known;
  for (const ProblemKind& kind : problem_table()) {
    known[name_of(kind.code)] = kind.effect;
    CHECK(problem_code_named(kind.name) == kind.code);
  }
  CHECK(documented == known);
}

TEST_CASE("A channel") {
  auto ends = connected();
  Channel& near = ends.first;
  Channel& far = ends.second;
  SECTION("carries launches whole") {
    for (unsigned seed = 0; seed < 20; ++seed) {
      const Launch launch = RandomCapture(seed).launch();
      REQUIRE(near.send(message::LaunchDone{launch}));
      REQUIRE(same(std::get<message::LaunchDone>(far.receive().value()).launch, launch));
    }
  }
  SECTION("keeps order, and carries more raw bytes than a socket holds") {
    const std::string bytes = std::string(std::size_t{1} << 20U, '\xFF') + '\0';
    const std::jthread sender([&] {
      near.send(message::Image{7, bytes});
      near.send(message::Goodbye{});
    });
    const bool intact = std::get<message::Image>(far.receive().value()).bytes == bytes;
    CHECK(intact);
    CHECK(std::holds_alternative<message::Goodbye>(far.receive().value()));
  }
  SECTION("delivers what was sent before the other end died, but no half message") {
    near.send(message::Notice{"last words"});
    write_all(near.descriptor(), "half");
    near = Channel(Descriptor());
    CHECK(std::get<message::Notice>(far.receive().value()).text == "last words");
    CHECK_FALSE(far.receive());
    CHECK_FALSE(far.send(message::Goodbye{}));
  }
}

TEST_CASE("A channel connects only where someone listens") {
  const TemporaryFolder folder;
  CHECK_FALSE(Channel::connect(folder.path() / "socket"));
  const Descriptor listener = Channel::listen(folder.path() / "socket");
  CHECK(Channel::connect(folder.path() / "socket"));
}
