// The runner: a process of our own in which a capsule is launched. It may crash or hang at no cost to anybody.
// capsule/runner_protocol.hpp says how it is driven.

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "runner/judge.hpp"

namespace warpgauge {
namespace {

using Kind = RunnerEvent::Kind;

void tell(const RunnerEvent& event) { write_all(STDIN_FILENO, json_fields::dump(event) + '\n'); }

template <class Input>
std::optional<Input> next_input() {
  std::string line;
  return std::getline(std::cin, line) ? std::optional(Json::parse(line).get<Input>()) : std::nullopt;
}

// False after a fault, which has made the GPU unusable for this process.
bool tell_outcome(const std::function<VariantOutcome()>& judge) {
  try {
    tell({Kind::outcome, 0, judge()});
  } catch (const VariantRefused& error) {
    tell({Kind::outcome, 0, {VariantOutcome::Result::failed, error.what()}});
  } catch (const DeviceError& error) {
    tell({Kind::fault, 0, {VariantOutcome::Result::failed, concat("It faults: ", error.what(), '.')}});
    return false;
  }
  return true;
}

void compare_variants(const CapsuleFile& file, const Layout& layout, Stage& stage) {
  const ComparisonSetup setup = next_input<ComparisonSetup>().value();
  stage.on_step = [](Kind step) { tell({step}); };
  ResultJudge judge(file, layout, stage, setup);
  const bool is_usable = tell_outcome([&] {
    if (setup.verifies) return judge.verify();
    judge.find_outputs([](std::size_t array) { tell({Kind::scrambling, array}); });
    return VariantOutcome();
  });
  for (std::optional<Variant> variant; is_usable && (variant = next_input<Variant>());) {
    if (!tell_outcome([&] { return judge.judge(*variant); })) break;
  }
}

void launch_variants(const CapsuleFile& file, const Layout& layout, Stage& stage, const Path& folder) {
  const Image before(layout, file, Image::Moment::before);
  const auto variants =
      Json::parse(read_file(folder / runner_variants_file, std::size_t{1} << 30U)).get<std::vector<Variant>>();
  if (variants.size() > 1) stage.find_constant_globals(before, Image(layout, file, Image::Moment::after));
  for (const Variant& variant : variants) stage.run(variant, before, nullptr);
}

// Starts this program again, which gives it another layout of addresses. It returns only if that has not helped.
void start_again(char** arguments) {
  constexpr const char* variable = "WARPGAUGE_RUNNER_STARTS";
  constexpr double most_starts = 12;
  const double starts = parse_number(environment(variable).value_or("")).value_or(1);
  setenv(variable, concat(starts + 1).c_str(), 1);
  if (starts < most_starts) execv(own_executable().c_str(), arguments);
}

int run(const Strings& words, char** arguments) {
  const bool compares = words.size() == 2 && words[0] == "compare";
  if (!compares && (words.size() != 3 || words[0] != "launch")) {
    std::cerr << "warpgauge starts this program itself; see 'warpgauge try --help'\n";
    return static_cast<int>(ExitCode::bad_input);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string failure;
  try {
    const CapsuleFile file(words[1]);
    const Layout layout(file.capsule);
    Stage stage(file, layout);
    compares ? compare_variants(file, layout, stage) : launch_variants(file, layout, stage, words[2]);
    return 0;
  } catch (const AddressesTaken&) {
    start_again(arguments);
    failure = "the addresses of the capsule's memory cannot be had in a new process";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  compares ? tell({Kind::error, 0, {.detail = failure}}) : write_file(Path(words[2]) / runner_error_file, failure);
  return static_cast<int>(ExitCode::unmeasured);
}

}  // namespace
}  // namespace warpgauge

int main(int argc, char** argv) { return warpgauge::run({argv + 1, argv + argc}, argv); }
