// Measuring in rounds: the schedule, bounds, and the verdicts on recordings that are revealed a round at a time.

#include <random>

#include "capture/capture_file.hpp"
#include "collect/probes/round_schedule.hpp"
#include "gate/gate.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

using Indices = std::vector<std::size_t>;

Strings numbered_counters(int count) {
  Strings names;
  for (int i = 0; i < count; ++i) names.push_back(concat('c', 100 + i));
  return names;
}

Values only(const Values& all, const Strings& names) {
  std::map<std::string, double> kept;
  for (const auto& name : names) kept[name] = all.find(name).value_or(-1);
  return Values::from(kept);
}

// Every item that can decide a kernel's status, with its message and estimate.
Strings verdicts(const Report& report) {
  Strings lines;
  for (const KernelGate& kernel : MergeGate(report, {}, {}).kernels) {
    for (const GateItem& item : kernel.items) {
      if (item.state != GateItem::State::minor)
        lines.push_back(
            concat(kernel.identity, item.rule, item.message, item.advice, item.estimated_speedup.value_or(0)));
    }
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

}  // namespace

TEST_CASE("A round's schedule") {
  const Strings many = numbered_counters(40);
  SECTION("leaves out launches that lack nothing") { CHECK(schedule_round({{}, {}}).empty()); }
  SECTION("lets a few launches share their passes") {
    const auto batches = schedule_round({{{"a", "b"}}, {}, {{"b", "c"}}, {many}});
    REQUIRE(batches.size() == 1);
    CHECK(batches[0].launches == Indices{0, 2, 3});
    CHECK(batches[0].counters.size() == many.size() + 3);
  }
  SECTION("keeps many that need little from the passes of one that needs much") {
    std::vector<Demand> demands(200, {{"a"}});
    demands.push_back({many});
    const auto batches = schedule_round(demands);
    REQUIRE(batches.size() == 2);
    CHECK(batches[0].launches == Indices{200});
    CHECK(batches[1].counters == Strings{"a"});
  }
  SECTION("does not make a slow kernel run passes that it does not need") {
    CHECK(schedule_round({{many}, {{"c100"}, 1e9}}).size() == 2);
  }
}

TEST_CASE("Rounds pay for many launches or long ones") {
  CHECK_FALSE(rounds_pay(std::vector<double>(16, 3e5)));
  CHECK(rounds_pay(std::vector<double>(100, 2e4)));
  CHECK(rounds_pay({1e8}));
}

TEST_CASE("Whatever a pending value turns out to be, a formula stays within its bounds") {
  const char* text =
      GENERATE("a + b * c", "a - b / c", "c / (a - b)", "min(a, b) * max(b, -c)", "abs(a - b) + ceil(c)", "sqrt(a - c)",
               "a > b or not c >= 2", "a <= c and b != 1", "a == b", "if(a < 2, b, c / a)", "or_else(a / b, c)",
               "a / b > 1 and c > 1", "not (a / b > 1 or c > 1)");
  const Formula formula(text,
                        [](const std::string& name) { return Formula::Binding{.slot = std::size_t(name[0] - 'a')}; });
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Value> values;
    std::vector<Bounds> known;
    for (int slot = 0; slot < 3; ++slot) {
      const double number = random() % 4;
      values.push_back(random() % 8 == 0 ? Value::missing(Absence::not_on_chip, "") : Value::of(number));
      const Bounds range{std::max(0.0, number - random() % 3),
                         random() % 2 == 0 ? Bounds::unlimited : number + random() % 2};
      known.push_back(values.back().present() ? range : Bounds::of(values.back()));
    }
    const Value value = formula.evaluate([&](std::size_t slot) -> const Value& { return values[slot]; });
    const Bounds bounds = formula.bounds([&](std::size_t slot) { return known[slot]; });
    if (value.absence == Absence::undefined && has_text(text, "/")) continue;  // x / 0 is assumed not to happen
    CAPTURE(text, trial, value.number, bounds.low, bounds.high);
    REQUIRE((value.present() ? bounds.low <= value.number && value.number <= bounds.high : bounds.absences != 0));
  }
}

TEST_CASE("In rounds, the gate says what it says of a full collection") {
  const std::string name =
      GENERATE("tests/recordings/zoo", "recordings/pairs", "tests/recordings/advice", "tests/recordings/advice-python",
               "tests/recordings/fitting", "tests/recordings/fitting-triton", "tests/recordings/libraries",
               "tests/recordings/held-out", "tests/recordings/clean");
  CAPTURE(name);
  static const Catalog catalog = Catalog::load();
  const Contents contents{.all_rules = true, .also_measure = gate_needs(catalog, {}), .in_rounds = true};
  Capture full = load_capture(Path(WARPGAUGE_SOURCE_DIR) / name);
  // The rounds are played from the recording, so its GPU must seem to lack the counters that it did not record.
  for (const auto& counter : Plan(catalog, contents.needs(catalog)).counters) {
    if (!full.launches[0].counters.find(counter)) add_once(full.devices[0].absent_counters, counter);
  }

  Capture so_far = full;
  const bool all_at_once = GENERATE(false, true);
  const MetricIds first = all_at_once ? contents.needs_of_warnings(catalog) : contents.first_round(catalog);
  std::vector<Strings> wanted(full.launches.size(), Plan(catalog, first, &full.devices[0].absent_counters).counters);
  for (Launch& launch : so_far.launches) launch.counters = {};
  std::vector<int> rounds(wanted.size());
  while (wanted != std::vector<Strings>(wanted.size())) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      rounds[i] += wanted[i].empty() ? 0 : 1;
      REQUIRE(rounds[i] <= (all_at_once ? 1 : 2));
      so_far.launches[i].counters.merge(only(full.launches[i].counters, wanted[i]));
    }
    wanted = Report(catalog, so_far, contents).next_round();
  }

  const Report whole(catalog, full, {.all_rules = true});
  const Report in_rounds(catalog, so_far, contents);
  CHECK(verdicts(in_rounds) == verdicts(whole));
  for (const LaunchReport& launch : whole.launches) {
    CAPTURE(launch.name->brief);
    const std::string& verdict = in_rounds.launches[launch.id].verdict;
    CHECK((verdict == "unknown" || verdict == launch.verdict));
    const bool streams = launch.metrics->value("dram.throughput").number > 0.7;
    if (streams && launch.metrics->value("headroom").number < 1.3 && launch.findings.empty())
      CHECK(rounds[launch.id] == 1);
    // These are small, so L2 takes their stores, and its link is the limit.
    if (name.ends_with("clean")) CHECK(rounds[launch.id] == 1);
  }
}
