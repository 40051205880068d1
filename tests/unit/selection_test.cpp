// Which launches are measured, and under which names.

#include "collect/call_gate.hpp"
#include "collect/selection/selector.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

const std::string transpose = "_ZN2ns9transposeILi0EEEvPKfPfi";

// Tests set `selection` first: the selector is made from it at first use.
struct Choosing {
  Selector& selector() { return made ? *made : made.emplace(selection, ranges); }
  std::optional<Launch> select(const std::string& name = "a", int device = 0, std::uint32_t blocks = 1) {
    return selector().select({name, 0, device, {blocks, 1, 1}, {32, 1, 1}, 0});
  }
  // Each letter launches the kernel of that name, and "|" reads a timer. Selected launches come back in upper case.
  std::string run(std::string program) {
    for (char& c : program) {
      if (c == '|') {
        selector().timer_was_read();
      } else if (select({c})) {
        c = static_cast<char>(c - 'a' + 'A');
      }
    }
    return program;
  }

  Selection selection;
  NvtxRanges ranges;
  std::optional<Selector> made;
};

}  // namespace

TEST_CASE_METHOD(Choosing, "Selector") {
  SECTION("keeps the origin of a launch outside the selection only for a backward pass, and marks it") {
    selection.nvtx_include = {"step"};
    for (const Origin& origin : {Origin{.operation = "aten::mm"}, Origin{.backward = "MmBackward0"}})
      CHECK_FALSE(selector().select({"a", 0, 0, {1, 1, 1}, {32, 1, 1}, 0, nullptr, &origin}));
    const Trace kept = selector().take_origins().value_or(message::OriginsPart()).trace;
    REQUIRE(kept.events.size() == 1);
    CHECK(kept.events[0].track == message::OriginsPart::outside_selection);
    CHECK(kept.origins.at(0).backward == "MmBackward0");
  }
  SECTION("takes the first launch of each kernel and shape, and counts the repeats") {
    CHECK(run("aabab") == "AaBab");
    CHECK(select("a", 0, 2));
    CHECK(selector().tally().repeats == std::map<std::uint64_t, std::uint64_t>{{0, 2}, {1, 1}});
    selector().forget(1);
    CHECK(run("ab") == "aB");
  }
  SECTION("skips and counts") {
    selection.skip = 2;
    selection.count = 3;
    CHECK(run("abaabab") == "abAABab");
    CHECK(selector().exhausted());
  }
  SECTION("takes all launches") {
    selection.all_launches = true;
    CHECK(run("aab") == "AAB");
    const Launch launch = select("a").value();
    CHECK(launch.sequence == 3);
    CHECK(launch.occurrence == 2);
  }
  SECTION("tells two devices apart") {
    CHECK(select("a", 0).value().device == 0);
    CHECK(select("a", 1).value().device == 1);
  }
  SECTION("keeps to --devices, and counts -s among those alone") {
    selection.devices = {1};
    selection.skip = 1;
    CHECK_FALSE(select("a", 0));
    CHECK_FALSE(select("a", 1));
    CHECK(select("a", 1));
    CHECK(selector().tally().passed_over.at(message::PassedOver::on_other_device) == 1);
  }
  SECTION("waits for cudaProfilerStart") {
    selection.from_start = false;
    CHECK(run("a") == "a");
    selector().set_profiling(true);
    CHECK(run("a") == "A");
    selector().set_profiling(false);
    CHECK(run("b") == "b");
  }
  SECTION("finds the final launch, however many trials an autotuner makes") {
    run("aaa|aa|aa");
    selection.only_final = true;
    selection.final_launches["a"] = selector().tally().matching.at("a").last;
    const auto rerun = [this](const std::string& program) {
      made.reset();
      return run(program);
    };
    CHECK(rerun("aa") == "aA");
    // Before the first reading, a run that tunes looks like one that does not, so a trial may be taken too.
    CHECK(rerun("aaaaa|aaaa|aa").substr(5) == "|aaaa|aA");
  }
  SECTION("searches the function name by default") {
    selection.include = {"regex:^trans", "gemm"};
    selection.exclude = {"^ampere"};
    CHECK(selector().name_matches(transpose));
    CHECK(selector().name_matches("sm90_gemm"));
    CHECK_FALSE(selector().name_matches("ampere_gemm"));
    CHECK_FALSE(selector().name_matches("_ZN4gemm4copyEv"));
  }
  SECTION("searches the demangled name if asked") {
    selection.include = {"ns::transpose<0>"};
    selection.name_base = GENERATE(NameBase::function, NameBase::demangled, NameBase::mangled);
    CHECK(selector().name_matches(transpose) == (selection.name_base == NameBase::demangled));
  }
  SECTION("follows NVTX ranges, also those of the thread that a worker serves") {
    selection.nvtx_include = {"step/"};
    selection.nvtx_exclude = {"warmup"};
    const std::thread::id other;
    CHECK_FALSE(select("a"));
    ranges.push(other, {"", "step"});
    const Launch launch = select("a").value();
    CHECK(launch.nvtx_ranges == Strings{"step"});
    CHECK_THAT(join(texts_of(launch.notes), " "), says("another thread"));
    ranges.start(1, {"", "warmup"});
    CHECK_FALSE(select("b"));
    ranges.end(1);
    CHECK(select("b"));
    ranges.push(std::this_thread::get_id(), {"", "own"});
    CHECK_FALSE(select("c"));
  }
}

TEST_CASE("NVTX filters") {
  const NvtxRanges::Open open{{"", "epoch"}, {"torch", "forward"}, {"", "a/b [1]"}};
  for (const char* filter :
       {"epoch", "epoch/", "epoch/forward", "[epoch/*]", "forward,epoch", "torch@forward", "a/b [1]"}) {
    CAPTURE(filter);
    CHECK(filter_matches(filter, open));
    CHECK_FALSE(filter_matches(filter, {}));
  }
  for (const char* filter : {"epo", "forward/epoch", "epoch,backward", "torch@epoch", "*/*/*/*"}) {
    CAPTURE(filter);
    CHECK_FALSE(filter_matches(filter, open));
  }
}

TEST_CASE("An NVTX pop closes the innermost range of its own domain") {
  NvtxRanges ranges;
  const auto thread = std::this_thread::get_id();
  ranges.pop(thread, "");
  ranges.push(thread, {"", "outer"});
  ranges.push(thread, {"library", "inner"});
  ranges.pop(thread, "");
  const auto [open, borrowed] = ranges.around(thread, NvtxRanges::Role::main);
  REQUIRE(open.size() == 1);
  CHECK(open[0].name == "inner");
  CHECK_FALSE(borrowed);
  CHECK(ranges.names_seen() == Strings{"library@inner", "outer"});
}

TEST_CASE("A thread is inside the ranges of the one that it works for") {
  using Role = NvtxRanges::Role;
  NvtxRanges ranges;
  const auto thread = std::this_thread::get_id();
  ranges.push({}, {"", "step"});
  ranges.push(thread, {"", "operator"});
  CHECK(ranges.around(thread, Role::autograd).open == NvtxRanges::Open{{"", "step"}, {"", "operator"}});
  CHECK(ranges.around(thread, Role::worker).open == NvtxRanges::Open{{"", "operator"}});
  ranges.pop(thread, "");
  CHECK(ranges.around(thread, Role::worker).open == NvtxRanges::Open{{"", "step"}});
  CHECK(ranges.around(thread, Role::main).open.empty());
}

TEST_CASE("A graph's kernel is inside the ranges of its capture") {
  NvtxRanges ranges;
  ranges.push(std::this_thread::get_id(), {"", "step"});
  Selector selector({.nvtx_include = {"step/attention"}}, ranges);
  const std::string name = "k";
  const NvtxRanges::Open captured{{"", "step"}, {"", "attention"}};
  CHECK_FALSE(selector.select({name, 0, 0, {1, 1, 1}, {1, 1, 1}, 0}));
  CHECK(selector.select({name, 0, 0, {1, 1, 1}, {1, 1, 1}, 0, &captured}).value().nvtx_ranges ==
        Strings{"step", "attention"});
}

TEST_CASE("Closing the gate waits only so long for a call that is under way") {
  CallGate gate;
  CallGate::SharedLock shared = gate.enter();
  CHECK_FALSE(gate.close(Seconds(0.001)).alone);
  shared.reset();
  CHECK(gate.close(Seconds(0.001)).alone);
}

TEST_CASE("An exception leaves nobody inside the gate, and the gate open") {
  CallGate gate;
  const auto fail_holding = [](auto /*held*/) { throw DeviceError("failed"); };
  CHECK_THROWS(fail_holding(gate.enter()));
  CHECK_THROWS(fail_holding(gate.close(Seconds(1))));
  CHECK(gate.close(Seconds(0.001)).alone);
}

TEST_CASE("Once calls are no longer counted, nobody waits for one that never left") {
  CallGate gate;
  const CallGate::SharedLock never_ends = gate.enter();
  gate.stop_counting_calls();
  CHECK_FALSE(gate.close(Seconds(1000)).alone);
}

TEST_CASE("Kernel names have a short form") {
  const auto [mangled, function, brief] = GENERATE(table<std::string, std::string, std::string>({
      {transpose, "transpose", "transpose<0>"},
      {"_Z5saxpyifPfS_", "saxpy", "saxpy"},
      {"triton_poi_fused_add_0", "triton_poi_fused_add_0", "triton_poi_fused_add_0"},
      {"_Z_not_mangled", "_Z_not_mangled", "_Z_not_mangled"},
      {"_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_15CUDAFunctor_addIfEESt5arrayIPcLm3EEEEviT0_T1_",
       "vectorized_elementwise_kernel", "vectorized_elementwise_kernel<4, CUDAFunctor_add<float>, array<char*, 3ul>>"},
      {"_ZN7cutlass7Kernel2I45cutlass_80_tensorop_s1688gemm_64x64_nn_align4EEvNT_6ParamsE", "Kernel2",
       "Kernel2<cutlass_80_tensorop_s1688gemm_64x64_nn_align4>"},
      {"_ZN3cub17CUB_200700_900_NS11EmptyKernelIvEEvv", "EmptyKernel", "EmptyKernel<void>"},
      {"_Z5applyIZ4mainEUlfE_EvT_Pf", "apply", "apply<main::lambda#1>"},
      {"_ZN36_GLOBAL__N__1a2b3c4d_4_a_cu_9f8e7d6c5scaleEPf", "scale", "scale"},
  }));
  const KernelName name(mangled);
  CHECK(name.function == function);
  CHECK(name.brief == brief);
}

TEST_CASE("A kernel's identity survives a new build") {
  const auto [one, other] = GENERATE(table<std::string, std::string>({
      {"_ZN36_GLOBAL__N__1a2b3c4d_4_a_cu_9f8e7d6c5scaleEPf", "_ZN36_GLOBAL__N__00000000_4_a_cu_111111115scaleEPf"},
      {"_ZN34_INTERNAL_1a2b3c4d_4_a_cu_9f8e7d6c5scaleEPf", "_Z5scalePf"},
      {"__nv_static_25__1a2b3c4d_4_a_cu_9f8e7d6c__Z5scalePf", "_Z5scalePf"},
      {"_ZN3cub17CUB_200700_900_NS11EmptyKernelIvEEvv", "_ZN3cub16_V_300001_SM_90011EmptyKernelIvEEvv"},
  }));
  CHECK(KernelName(one).identity == KernelName(other).identity);
}

TEST_CASE("Long names are cut, and stay distinct") {
  const auto with_type = [](char last) { return KernelName(concat("_Z1kI201", std::string(200, 'x'), last, "Evv")); };
  CHECK(with_type('a').brief.size() == 80);
  CHECK(with_type('a').brief != with_type('b').brief);
  CHECK(with_type('a').identity != with_type('b').identity);
}

TEST_CASE("Sets of scalar arguments") {
  ArgumentSets sets;
  SECTION("a step counter stops counting, and a size beside it still does") {
    for (std::int64_t step = 0; step < 100; ++step) CHECK(sets.add({step, 64}).is_exact == (step < 4));
    const ArgumentSets::Match larger = sets.add({100, 4096});
    CHECK((larger.set == 4 && larger.is_exact));
    CHECK(sets.add({101, 4096}).set == 4);
  }
  SECTION("are bounded in all") {
    for (std::int64_t i = 0; i < 64; ++i) CHECK(sets.add({i % 4, i / 4 % 4, i / 16}).is_exact == (i < 16));
  }
}
