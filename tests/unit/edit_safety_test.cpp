#include "sass/edit_safety.hpp"

#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

// A character an instruction: 'x' if it is edited, and 'T' or 'F' if its guard is fixed. `*` starts an instruction that
// is chosen. One that ends with " #N" ran for N threads of its warp; the default is 16 under a guard, and otherwise 32.
std::string edits_in(const Strings& lines, Edit edit = Edit::remove) {
  FunctionCode function{.arch = "sm_90"};
  std::vector<std::size_t> chosen;
  std::vector<EditSafety::Count> counts;
  for (std::string line : lines) {
    if (line.starts_with('*')) chosen.push_back(counts.size());
    line.erase(0, line.starts_with('*') ? 1 : 0);
    const std::size_t colon = line.find(": ");
    const std::string label = colon != std::string::npos ? line.substr(0, colon) : "";
    line.erase(0, label.empty() ? 0 : colon + 2);
    const std::size_t mark = line.find(" #");
    counts.push_back({1, mark != std::string::npos ? std::stod(line.substr(mark + 2))
                         : line.starts_with('@')   ? 16
                                                   : 32});
    function.instructions.push_back({.text = line.substr(0, mark), .label = label});
  }
  function.instructions.push_back({.text = "EXIT"});
  counts.push_back({1, 32});
  std::vector<Decoded> code;
  code.reserve(function.instructions.size());
  for (const Instruction& instruction : function.instructions) code.emplace_back(instruction.text);
  const std::vector<Purpose> purposes = purposes_of(function, code);
  std::string marks(lines.size(), '.');
  for (const auto& [i, made] :
       EditSafety(function, code, purposes, counts, {ArgumentMask(1), ArgumentMask(2)}).safe_edits(chosen, edit))
    marks[i] = made == Edit::always ? 'T' : made == Edit::never ? 'F' : 'x';
  return marks;
}

}  // namespace

TEST_CASE("A load is taken out only if its value reaches no address") {
  CHECK(edits_in({"*LDG.E R0, [R2.64]", "FADD R0, R0, R0", "STG.E [R4.64], R0"}) == "x..");
  CHECK(edits_in({"*LDG.E R0, [R2.64]", "IMAD.WIDE R4, R0, 0x4, R6", "LDG.E R8, [R4.64]"}) == "...");
  CHECK(edits_in({"*LDG.E R0, [R2.64]", "IMAD.WIDE R4, R0, 0x4, R6", "*LDG.E R8, [R4.64]"}) == "x.x");
  CHECK(edits_in({"*LDG.E.64 R0, [R2.64]", "LDS R8, [R1]"}) == "..");
  CHECK(edits_in({"*LDG.E R5, [R2.64]", "ATOMG.E.CAS.STRONG.GPU PT, R0, [R4], R6, R7"}) == "..");
}

TEST_CASE("A branch on garbage forbids the edit, unless it always went one way") {
  const auto with = [](const std::string& branch) {
    return edits_in(
        {"*LDG.E R0, [R2.64]", "FSETP.GT.AND P0, PT, R0, RZ, PT", branch, "FADD R1, R1, R1", ".L_x_0: NOP"});
  };
  CHECK(with("@P0 BRA `(.L_x_0)") == ".....");
  CHECK(with("@P0 BRA `(.L_x_0) #0") == "x.F..");
  CHECK(with("@P0 BRA `(.L_x_0) #32") == "x.T..");
  CHECK(with("@P0 STG.E [R4.64], R1") == ".....");
  CHECK(with("@P0 FMUL R1, R1, R1") == "x....");
  CHECK(edits_in({"*LDG.E R0, [R2.64]", "@P1 BRA `(.L_x_0) #0", ".L_x_0: NOP"}) == "x..");
}

TEST_CASE("Garbage is followed through shared, local and global memory") {
  CHECK(edits_in({"*LDG.E R0, [R2.64]", "STS [R4], R0", "LDS R5, [R6]", "LDS R7, [R5]"}) == "....");
  CHECK(edits_in({"*STL [R1], R0", "*STL [R1+0x4], R2", "*LDL R4, [R1]", "*LDL R5, [R1+0x4]", "LDS R7, [R5]"}) ==
        "x.x..");
  CHECK(edits_in({"*STL [R8], R0", "LDL R5, [R1+0x4]", "LDS R7, [R5]"}) == "...");
  const auto storing_to = [](const char* argument) {
    return edits_in({"LDC.64 R2, c[0x0][0x210]", concat("LDC.64 R4, c[0x0][", argument, ']'), "*STG.E [R4.64], R0",
                     "LDG.E R6, [R2.64]", "LDS R7, [R6]"});
  };
  CHECK(storing_to("0x218") == "..x..");
  CHECK(storing_to("0x210") == ".....");
}

TEST_CASE("Barriers go all together, and only where a race changes nothing but values") {
  CHECK(edits_in({"STS [R4], R0", "*BAR.SYNC 0x0", "LDS R5, [R6]", "*BAR.SYNC 0x0"}) == ".x.x");
  CHECK(edits_in({"STS [R4], R0", "*BAR.SYNC 0x0", "LDS R5, [R6]", "BAR.SYNC 0x0"}) == "....");
  CHECK(edits_in({"STS [R4], R0", "*BAR.SYNC 0x0", "LDS R5, [R6]", "LDS R7, [R5]"}) == "....");
  CHECK(edits_in({"SYNCS.EXCH.64 URZ, [UR4], UR6", "*BAR.SYNC 0x0"}) == "..");
  CHECK(edits_in({"SYNCS.EXCH.64 URZ, [UR4], UR6", "*STS [R4], R0", "*LDS R5, [R6]"}, Edit::broadcast) == "..x");
}

TEST_CASE("The only branch that can go is the retry of a compare-and-swap") {
  const auto loop_on = [](const std::string& access) {
    return edits_in({".L_x_0: " + access, "ISETP.NE.AND P0, PT, R0, R6, PT", "*@P0 BRA `(.L_x_0)"});
  };
  CHECK(loop_on("ATOMG.E.CAS.STRONG.GPU PT, R0, [R4], R6, R7") == "..x");
  CHECK(loop_on("LDG.E.STRONG.SYS R0, [R4.64]") == "...");
}

TEST_CASE("A kernel that calls code which is not at hand is left alone") {
  CHECK(edits_in({"*LDG.E R4, [R2.64]", "CALL.ABS.NOINC R8"}) == "..");
}
