#include "sass/purpose.hpp"

#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

// A line that starts with a label, as in ".L_x_0: FADD R0, R0, R1", is a branch's target.
std::vector<Purpose> purposes_in(const Strings& lines) {
  FunctionCode function{.arch = "sm_90a"};
  for (const std::string& line : lines) {
    const std::size_t colon = line.find(": ");
    const bool labelled = colon != std::string::npos;
    function.instructions.push_back(
        {.text = labelled ? line.substr(colon + 2) : line, .label = labelled ? line.substr(0, colon) : ""});
  }
  function.instructions.push_back({.text = "EXIT"});
  std::vector<Decoded> code;
  code.reserve(function.instructions.size());
  for (const Instruction& instruction : function.instructions) code.emplace_back(instruction.text);
  std::vector<Purpose> purposes = purposes_of(function, code);
  purposes.pop_back();
  return purposes;
}

// A character an instruction.
std::string marks(const std::vector<Purpose>& purposes, bool Purpose::*trait) {
  std::string text;
  for (const Purpose& purpose : purposes) text += purpose.*trait ? 'x' : '.';
  return text;
}

std::vector<Register> registers_read(const Decoded& instruction, Decoded::Use use) {
  std::vector<Register> registers;
  for (const auto& read : instruction.reads) {
    if (read.use == use) registers.push_back(read.from);
  }
  return registers;
}

using Registers = std::vector<Register>;

}  // namespace

TEST_CASE("An instruction's operands are as wide as its modifiers say") {
  const Decoded load("@!P0 LDG.E.128 R4, desc[UR4][R2.64+0x10]");
  CHECK(load.writes == Registers{4, 5, 6, 7});
  CHECK(registers_read(load, Decoded::Use::address) == Registers{2, 3});
  CHECK(load.guard.value_or(Decoded::Guard()).negated);

  const Decoded store("STG.E.64 desc[UR4][R2.64], R8");
  CHECK(store.writes.empty());
  CHECK(registers_read(store, Decoded::Use::value) == Registers{8, 9});

  CHECK(registers_read(Decoded("IMAD.WIDE R2, R0, 0x4, R6"), Decoded::Use::value) == Registers{0, 6, 7});
  CHECK(registers_read(Decoded("DFMA R2, -R4, |R6|.reuse, RZ"), Decoded::Use::value) == Registers{4, 5, 6, 7});
  CHECK(Decoded("SHFL.DOWN PT, R3, R2, 0x10, 0x1f").writes == Registers{3});
  CHECK(Decoded("IADD3 R0, P0, R4, R2, RZ").writes.size() == 2);
  CHECK(Decoded("F2F.F32.F64 R8, R8").writes == Registers{8});
  CHECK(Decoded("HGMMA.64x128x16.F32 R24, gdesc[UR8], R24").writes.size() == 64);
  // As nvdisasm's life ranges show them: A, B and the accumulator.
  CHECK(Decoded("HMMA.16816.F32 R4, R4, R8, R12").reads.size() == 4 + 2 + 4);
  CHECK(Decoded("HMMA.1688.F32.BF16 R8, R4, R0, R8").reads.size() == 2 + 1 + 4);
  CHECK(Decoded("HMMA.1688.F32.TF32 R4, R4, R8, R12").reads.size() == 4 + 2 + 4);
  CHECK(Decoded("IMMA.16832.S8.S8 R4, R4.ROW, R8.COL, R12").reads.size() == 4 + 2 + 4);
  CHECK(Decoded("IMMA.16816.S8.S8 R8, R4.ROW, R0.COL, R8").reads.size() == 2 + 1 + 4);
  CHECK(Decoded("DMMA.16x8x8 R16, R8, R4, R16").reads.size() == 8 + 4 + 8);
  CHECK(Decoded("DMMA.8x8x4 R24, R8, R4, R16").reads.size() == 2 + 2 + 4);
}

TEST_CASE("Operands have the registers that nvdisasm's life ranges show") {
  using Registers = std::vector<Register>;
  constexpr Register u = Decoded::first_uniform;
  const auto [text, writes, reads] = GENERATE(table<std::string, Registers, Registers>({
      {"FFMA2 R4, R4.F32x2.HI_LO, R13.F32, R10.F32x2.HI_LO", {4, 5}, {4, 5, 13, 10, 11}},
      {"IMNMX.U64 PT, PT, R14, R12, UR4, !PT, !PT", {14, 15}, {12, 13, u + 4, u + 5}},
      {"ISETP.GE.S64.AND PT, PT, R2, UR4, PT", {}, {2, 3, u + 4, u + 5}},
      {"SHF.R.S64 R2, R2, 0x1, R5", {2}, {2, 5}},
      {"IMAD.HI.U32 R18, R13, R21, R18", {18}, {13, 21, 18, 19}},
      {"REDG.E.MAX.S64.STRONG.GPU desc[UR4][R12.64], R8", {}, {12, 13, 8, 9}},
      {"LDG.E.ENL2.256 R8, R4, desc[UR4][R6.64]", {8, 9, 10, 11, 4, 5, 6, 7}, {6, 7}},
      {"TEX.SCR.LL R6, R4, R4, R6, 0x0, 0x58, 2D", {6, 7, 4, 5}, {4, 5, 6}},
      {"LDTM.16dp256bit R8, tmem[UR14+0x8]", {8, 9, 10, 11}, {u + 14}},
      {"STTM.16dp128bit.x2 tmem[UR14], R12", {}, {u + 14, 12, 13, 14, 15}},
      {"UTCHMMA gdesc[UR10], gdesc[UR20], tmem[UR14], tmem[UR6], idesc[UR7], UPT",
       {},
       {u + 10, u + 11, u + 20, u + 21, u + 14, u + 6, u + 7}},
      {"OMMA.SF.16864.F32.E2M1.E2M1.UE4M3.4X R16, R8, R12, RZ, R14, R15, URZ",
       {16, 17, 18, 19},
       {8, 9, 10, 11, 12, 13, 14, 15}},
      {"UTMALDG.2D [UR12], [UR18]", {}, {u + 12, u + 13, u + 14, u + 15, u + 18, u + 19}},
  }));
  const Decoded instruction(text);
  Registers read;
  for (const auto& each : instruction.reads) read.push_back(each.from);
  CAPTURE(text);
  CHECK(instruction.writes == writes);
  CHECK(read == reads);
}

TEST_CASE("Any text decodes") {
  const std::string text = GENERATE("", "@", "@P0", ",,,", "LDG [", "X c[0x0][", "HGMMA.64x99999999999 R255, R9999",
                                    "(", "LDTM.x99999999 R0, R1", "TEX P0, R0, R1");
  CHECK(Decoded(text).writes.size() <= 256);
  CHECK(purposes_in({text, text}).size() == 2);
}

TEST_CASE("Indexing is told from arithmetic on the data, also around a loop") {
  const auto purposes = purposes_in({
      "S2R R0, SR_TID.X",
      "LDC.64 R2, c[0x0][0x218]",
      "IMAD.WIDE R2, R0, 0x4, R2",
      "MOV R6, RZ",
      ".L_x_0: IADD3 R7, R6, R4, RZ",
      "LDG.E R4, desc[UR4][R2.64]",
      "IADD3 R8, R8, 0x1, RZ",
      "ISETP.NE.AND P0, PT, R8, 0x10, PT",
      "@P0 BRA `(.L_x_0)",
      "STG.E desc[UR4][R2.64], R7",
  });
  CHECK(marks(purposes, &Purpose::from_memory) == "....xx...x");
  CHECK(marks(purposes, &Purpose::per_thread) == "x.x.xx...x");
  CHECK(marks(purposes, &Purpose::reaches_result) == "...xxx....");
  CHECK(marks(purposes, &Purpose::reaches_address) == "xxx.......");
  CHECK(purposes[5].address_from == ArgumentMask(0b10));
}

TEST_CASE("A pointer that is loaded comes from no argument") {
  const auto purposes = purposes_in({
      "LDC.64 R2, c[0x0][0x210]",
      "LDG.E.64 R2, desc[UR4][R2.64]",
      "LDG.E R4, desc[UR4][R2.64]",
  });
  CHECK(marks(purposes, &Purpose::indirect) == "..x");
  CHECK(purposes[1].address_from == ArgumentMask(1));
  CHECK(purposes[2].address_from.none());
}

TEST_CASE("A guarded write hides the older value from a reader under the same guard only") {
  const std::string guard = GENERATE("@P0 ", "@!P0 ", "");
  const auto purposes = purposes_in({"MOV R4, 0x1", "@P0 MOV R4, 0x2", guard + "STS [RZ], R4"});
  CHECK(purposes[0].reaches_result == (guard != "@P0 "));
}

TEST_CASE("A division is found from its reciprocal to its last correction") {
  const auto purposes = purposes_in({
      "S2R R4, SR_TID.X",
      "I2F.U32.RP R0, UR4",
      "ISETP.NE.U32.AND P2, PT, RZ, UR4, PT",
      "MUFU.RCP R0, R0",
      "IADD3 R2, R0, 0xffffffe, RZ",
      "F2I.FTZ.U32.TRUNC.NTZ R3, R2",
      "IMAD.MOV.U32 R2, RZ, RZ, RZ",
      "IADD3 R5, RZ, -R3, RZ",
      "IMAD R5, R5, UR4, RZ",
      "IMAD.HI.U32 R3, R3, R5, R2",
      "IMAD.HI.U32 R5, R3, R4, RZ",
      "IADD3 R3, -R5, RZ, RZ",
      "IMAD R0, R3, UR4, R4",
      "ISETP.GE.U32.AND P0, PT, R0, UR4, PT",
      "@P0 VIADD R0, R0, -UR4",
      "@P0 IADD3 R5, R5, 0x1, RZ",
      "ISETP.GE.U32.AND P1, PT, R0, UR4, PT",
      "@P1 VIADD R5, R5, 0x1",
      "@!P2 LOP3.LUT R5, RZ, UR4, RZ, 0x33, !PT",
      "IMAD.WIDE.U32 R2, R5, 0x4, R6",
      "STG.E desc[UR4][R2.64], RZ",
  });
  CHECK(marks(purposes, &Purpose::divides) == ".xxxxxxxxxxxxxxxxxx..");
}

TEST_CASE("A product is fusable only if one plain addition is all that reads it") {
  const auto [lines, expected] = GENERATE(table<Strings, std::string>({
      {{"FMUL R0, R1, R2", "FADD R3, -R0, R4"}, "x."},
      {{"DMUL R0, R2, R4", "DADD R6, R0, R6"}, "x."},
      {{"FMUL.FTZ R0, R1, R2", "FADD.FTZ.SAT R3, R0, R4"}, "x."},
      {{"FMUL R0, R1, R2", "FMUL R5, R1, R1", "FADD R3, R0, R5"}, "x.."},
      {{"FMUL.SAT R0, R1, R2", "FADD R3, R0, R4"}, ".."},
      {{"FMUL.RZ R0, R1, R2", "FADD R3, R0, R4"}, ".."},
      {{"FMUL.M2 R0, R1, R2", "FADD R3, R0, R4"}, ".."},
      {{"FMUL R0, R1, R2", "FADD.RM R3, R0, R4"}, ".."},
      {{"FMUL R0, R1, R2", "FADD R3, |R0|, R4"}, ".."},
      {{"FMUL R0, R1, R2", "FADD R3, R0, R0"}, ".."},
      {{"@P0 FMUL R0, R0, 0.5", "FADD R3, R0, R4"}, ".."},
      {{"FMUL R5, R1, R2", "FADD R3, R5, R4", "STS.64 [RZ], R4"}, "..."},
      {{"FMUL R0, R1, R2", "FADD R3, R0, R4", "@P0 BRA `(.L_x_0)", ".L_x_0: STS [RZ], R0"}, "...."},
  }));
  CHECK(marks(purposes_in(lines), &Purpose::fusable) == expected);
}

TEST_CASE("Loaded factors are seen through conversions, and a tree's step by its store") {
  const auto purposes = purposes_in({
      "LDS.64 R0, [R9]",
      "HADD2.F32 R2, -RZ, R0.H0_H0",
      "FFMA R4, R2, R1, R4",
      "FFMA R5, R4, R1, R5",
      "FADD R6, R0, R1",
      "STS [R9], R6",
      "STS [R9], R0",
  });
  CHECK(purposes[2].loaded_factors == 2);
  CHECK(purposes[3].loaded_factors == 1);
  CHECK(marks(purposes, &Purpose::combines_shared) == ".....x.");
}

TEST_CASE("A step of a reduction across lanes is told from a sort's and from using a neighbour's value") {
  const auto after_shuffle = [](Strings lines) {
    lines.insert(lines.begin(), {"LDG.E R0, desc[UR4][R6.64]", "SHFL.DOWN PT, R1, R0, 0x10, 0x1f"});
    return marks(purposes_in(lines), &Purpose::combines_lanes).substr(2);
  };
  CHECK(after_shuffle({"FADD R2, R0, R1"}) == "x");
  CHECK(after_shuffle({"FMNMX R2, R0, R1, !PT"}) == "x");
  CHECK(after_shuffle({"FMNMX R2, R0, R1, P0"}) == ".");
  CHECK(after_shuffle({"FMNMX R2, R0, R1, PT", "FMNMX R3, R0, R1, !PT"}) == "..");
  CHECK(after_shuffle({"FADD R2, R9, R1"}) == ".");
}

TEST_CASE("The math library's subroutines are told from the user's") {
  const auto purposes = purposes_in({
      "CALL.REL.NOINC `($k$__internal_accurate_pow)",
      "CALL.REL.NOINC `($k$own)",
      "EXIT",
      "$k$__internal_accurate_pow: DMUL R0, R0, R0",
      "RET.REL.NODEC R4 `(k)",
      "$k$own: DADD R0, R0, R0",
      "RET.REL.NODEC R4 `(k)",
  });
  CHECK(marks(purposes, &Purpose::in_routine) == "...xx..");
}
