#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "capture/capture.hpp"

namespace warpgauge {

// Disassembles the named functions of a cubin. Without `nvdisasm` they have offsets and control bits, but no text and
// no source lines. Throws InputError.
std::vector<FunctionCode> disassemble(std::string_view cubin, const Strings& names,
                                      const std::optional<Path>& nvdisasm);

// Fills in the functions from the output of `nvdisasm -c -gi -gp`.
void read_listing(std::string_view listing, std::vector<FunctionCode>& functions);

struct EmbeddedFile {
  std::string name, arch, bytes;
};
// The cubins, or the PTX texts, in a program, library or fat binary. Throws InputError.
std::vector<EmbeddedFile> extract_embedded(const Path& binary, bool ptx, const std::string& arch,
                                           const Path& cuobjdump);

// Reads from disk the source lines that the functions were compiled from, or with `whole_files` the entire files.
// `texts` stand in for files that no longer exist.
std::map<std::string, Lines> read_sources(const std::vector<FunctionCode>& functions, bool whole_files,
                                          const std::map<std::string, std::string>& texts = {});

}  // namespace warpgauge
