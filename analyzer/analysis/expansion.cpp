#include "analysis/expansion.hpp"

#include <set>

#include "analysis/listing.hpp"

namespace warpgauge {
namespace {

// These err low for real captures, which must keep opening.
constexpr double bytes_per_item = 100;      // an instruction, a table's row, or a name
constexpr double copies_when_shown = 4;     // of a text, on its way through a renderer
constexpr double metrics_per_launch = 200;  // each may repeat the chip's name

double size_of(const std::string& text) { return static_cast<double>(text.size()); }

double size_of(const Strings& texts) {
  double bytes = 0;
  for (const auto& text : texts) bytes += bytes_per_item + size_of(text);
  return bytes;
}

double size_of(const DeviceInfo& device) {
  return size_of(device.name) + size_of(device.absent_counters) +
         metrics_per_launch * (size_of(device.chip) + size_of(device.compute_capability));
}

double size_of(const InstructionTable& table) {
  return size_of(table.module) + size_of(table.functions) + size_of(table.columns) +
         static_cast<double>(table.rows.size()) * (bytes_per_item + static_cast<double>(table.columns.size()));
}

// Each row keeps the names of the reasons that it has samples of.
double size_of_reasons(const InstructionTable& samples) {
  double bytes = 0;
  for (const auto& row : samples.rows) {
    for (std::size_t column = 0; column < row.values.size(); ++column)
      bytes += row.values[column] != 0 ? bytes_per_item + size_of(samples.columns[column]) : 0;
  }
  return bytes;
}

// The raw page has a cell for each launch and each counter of any launch.
double size_of_raw_page(const Capture& capture) {
  constexpr double bytes_per_cell = 6;
  std::set<const Strings*> lists;
  std::set<std::string_view> counters;
  for (const Launch& launch : capture.launches) {
    const Strings& names = *launch.counters.names;
    if (lists.insert(&names).second) counters.insert(names.begin(), names.end());
  }
  return bytes_per_cell * static_cast<double>(counters.size() * capture.launches.size());
}

struct CodeSize {
  double listing = 0;
  double longest_text = 0;  // that a hot spot may quote
};

CodeSize size_of(const FunctionCode& function, const Capture& capture) {
  CodeSize size{0, size_of(function.name)};
  std::vector<const Lines*> sources;
  for (const auto& path : function.files) {
    const auto source = capture.sources.find(path);
    sources.push_back(source != capture.sources.end() ? &source->second : nullptr);
  }
  for (const Instruction& instruction : function.instructions) {
    size.listing += bytes_per_item + size_of(instruction.text);
    size.longest_text = std::max(size.longest_text, size_of(instruction.text));
    for (const auto& [file, line] : instruction.places) {
      const bool recorded = sources[file] != nullptr && sources[file]->contains(line);
      size.listing += size_of(function.files[file]);
      size.longest_text = std::max(size.longest_text,
                                   size_of(function.files[file]) + (recorded ? size_of(sources[file]->at(line)) : 0));
    }
  }
  return size;
}

// It shares what the analysis shares: a listing among launches of the same code, a profile among those of the same
// tables.
class Expansion {
 public:
  explicit Expansion(const Capture& capture) : capture_(capture), index_(capture) {
    for (const FunctionCode& function : capture.functions) {
      code_[&function] = size_of(function, capture);
      bytes += code_[&function].listing;
    }
  }

  void add(const Launch& launch) {
    bytes += size_of(capture_.devices[launch.device]) + size_of(*launch.facts.names);
    for (const auto& counter : *launch.counters.names) bytes += copies_when_shown * size_of(counter);
    const auto [longest_text, fresh] = profiles_.try_emplace({launch.counts.get(), launch.samples.get()});
    if (fresh) longest_text->second = add_profile(launch);
    if (launch.samples) bytes += copies_when_shown * longest_text->second;
  }

  double bytes = 0;

 private:
  // Returns the longest text in its code.
  double add_profile(const Launch& launch) {
    if (launch.counts) bytes += size_of(*launch.counts);
    if (launch.samples) bytes += size_of(*launch.samples) + size_of_reasons(*launch.samples);
    const auto [functions, fresh] = listings_.insert(index_.functions_of(launch));
    double longest_text = 0;
    for (const FunctionCode* function : *functions) {
      if (fresh && !listed_.insert(function).second) bytes += code_[function].listing;
      longest_text = std::max(longest_text, code_[function].longest_text);
    }
    return longest_text;
  }

  const Capture& capture_;
  CodeIndex index_;
  std::map<const FunctionCode*, CodeSize> code_;
  std::map<std::pair<const void*, const void*>, double> profiles_;
  std::set<std::vector<const FunctionCode*>> listings_;
  std::set<const FunctionCode*> listed_;
};

}  // namespace

double expanded_bytes(const Capture& capture, double enough) {
  Expansion expansion(capture);
  for (const Launch& launch : capture.launches) {
    if (expansion.bytes > enough) break;
    expansion.add(launch);
  }
  return expansion.bytes + size_of_raw_page(capture);
}

}  // namespace warpgauge
