// edit_cubin CUBIN KERNEL remove|broadcast OPCODES OUTPUT: makes the safe edits of those opcodes, as if every
// instruction had run and no guard were constant. It exits with 3 if the encoding is not confirmed. The change `mark`
// adds the markers of sass/visits.hpp instead.

#include "base/toolkit.hpp"
#include "sass/cubin.hpp"
#include "sass/disassembly.hpp"
#include "sass/edit_safety.hpp"
#include "sass/visits.hpp"

using namespace warpgauge;

int main(int argc, char** argv) {
  const Strings words(argv + 1, argv + argc);
  std::string cubin = read_file(words.at(0), std::size_t{1} << 30U);
  const std::string_view bytes = Cubin(cubin).functions.at(words.at(1)).code;
  const FunctionCode kernel = disassemble(cubin, {words[1]}, find_toolkit_program("nvdisasm")).at(0);
  std::vector<Decoded> code;
  std::vector<std::size_t> chosen;
  for (const Instruction& instruction : kernel.instructions) {
    if (code.emplace_back(instruction.text).is(words.at(3))) chosen.push_back(code.size() - 1);
  }
  if (!is_encoding_confirmed(kernel, code, bytes)) return 3;
  if (words[2] == "mark") {
    AddressPlan plan;
    add_markers(plan, kernel, code, bytes);
    write_file(words.at(4), with_patches(cubin, words[1], plan.patches));
    return 0;
  }
  const std::vector<Purpose> purposes = purposes_of(kernel, code);
  const EditSafety safety(kernel, code, purposes, std::vector<EditSafety::Count>(code.size(), {1, 16}), {});
  const Edits edits = safety.safe_edits(chosen, words[2] == "remove" ? Edit::remove : Edit::broadcast);
  write_file(words.at(4), with_patches(cubin, words[1], patches_for(edits, kernel, code, bytes)));
}
