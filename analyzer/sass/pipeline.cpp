#include "sass/pipeline.hpp"

#include <charconv>
#include <map>

#include "sass/data_flow.hpp"

namespace warpgauge {
namespace {

std::optional<unsigned> last_number_in(const Decoded& instruction) {
  if (instruction.sources.empty() || !instruction.sources.back().starts_with("0x")) return std::nullopt;
  const std::string_view digits = instruction.sources.back().substr(2);
  unsigned number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  return number;
}

class RoleFinder {
 public:
  RoleFinder(const FunctionCode& function, std::span<const Decoded> code, std::span<const Purpose> purposes)
      : code_(code), purposes_(purposes), blocks_(ControlFlow(function).blocks()) {
    for (std::size_t i = 0; i < blocks_.size(); ++i) block_at_[blocks_[i].first] = static_cast<DataFlow::Node>(i);
  }

  std::vector<WarpRole> find() {
    // Each try walks the whole graph, so their number is bounded. Warps part early.
    constexpr std::size_t most_tries = 200;
    std::vector<Blocks> parts{Blocks(blocks_.size(), true)};
    for (std::size_t at = 0, tries = 0; at < blocks_.size() && tries < most_tries; ++at) {
      const ControlFlow::Block& block = blocks_[at];
      const auto part = std::find_if(parts.begin(), parts.end(), [at](const Blocks& some) { return some[at]; });
      if (part == parts.end() || block.successors.size() != 2 || !code_[block.last].is("BRA") ||
          !purposes_[block.last].per_thread)
        continue;
      ++tries;
      Blocks one = reached_from(block.successors[0]);
      Blocks other = reached_from(block.successors[1]);
      if (one[at] || other[at]) continue;
      for (std::size_t i = 0; i < one.size(); ++i) {
        if (one[i] && other[i]) one[i] = other[i] = false;
      }
      if (!waits(one) || !waits(other)) continue;
      *part = std::move(one);
      parts.push_back(std::move(other));
    }
    if (parts.size() == 1) return {};
    std::vector<WarpRole> roles(parts.size());
    std::transform(parts.begin(), parts.end(), roles.begin(), [this](const Blocks& part) { return role_of(part); });
    return roles;
  }

 private:
  using Blocks = std::vector<bool>;

  [[nodiscard]] Blocks reached_from(std::size_t instruction) const {
    return reachable_from({block_at_.at(instruction)}, blocks_.size(), [this](DataFlow::Node at, auto& open) {
      // The graph lets a trap go on to the next instruction, which may be another role's.
      if (ends_in_a_trap(blocks_[at])) return;
      for (const std::size_t next : blocks_[at].successors) open.push_back(block_at_.at(next));
    });
  }

  [[nodiscard]] bool ends_in_a_trap(const ControlFlow::Block& block) const {
    return code_[block.last].is("BPT") && !code_[block.last].guard;
  }

  [[nodiscard]] std::vector<std::size_t> instructions_of(const Blocks& part) const {
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      for (std::size_t at = blocks_[i].first; part[i] && at <= blocks_[i].last; ++at) all.push_back(at);
    }
    return all;
  }

  [[nodiscard]] bool waits(const Blocks& part) const {
    const std::vector<std::size_t> all = instructions_of(part);
    return std::any_of(all.begin(), all.end(), [this](std::size_t at) { return waits_on_mbarrier(code_[at]); });
  }

  [[nodiscard]] WarpRole role_of(const Blocks& part) const {
    WarpRole role{instructions_of(part)};
    for (const std::size_t at : role.instructions) {
      const Decoded& instruction = code_[at];
      role.loads = role.loads || instruction.is("UTMALDG LDGSTS") || instruction.mnemonic.starts_with("UBLKCP.S.G");
      role.multiplies = role.multiplies || instruction.opcode.ends_with("MMA");
      role.stores = role.stores || instruction.is("STG ST REDG UTMASTG UTMAREDG") ||
                    instruction.mnemonic.starts_with("UBLKCP.G.S");
      if (instruction.is("USETMAXREG")) role.registers = last_number_in(instruction);
    }
    return role;
  }

  std::span<const Decoded> code_;
  std::span<const Purpose> purposes_;
  std::vector<ControlFlow::Block> blocks_;
  std::map<std::size_t, DataFlow::Node> block_at_;  // by its first instruction
};

}  // namespace

bool waits_on_mbarrier(const Decoded& instruction) {
  return instruction.is("SYNCS") && instruction.has_modifier("PHASECHK");
}

std::vector<WarpRole> warp_roles(const FunctionCode& function, std::span<const Decoded> code,
                                 std::span<const Purpose> purposes) {
  return RoleFinder(function, code, purposes).find();
}

bool serialises_wgmma(const FunctionCode& function, std::span<const Decoded> code) {
  bool some_follow_directly = false;
  for (const ControlFlow::Block& block : ControlFlow(function).blocks()) {
    bool is_after_mma = false;  // with no arithmetic on its results since
    bool is_under_way = false;
    for (const Decoded& instruction : code.subspan(block.first, block.last + 1 - block.first)) {
      if (instruction.mnemonic.starts_with("WARPGROUP.DEPBAR") && last_number_in(instruction) == 0U)
        is_under_way = false;
      if (instruction.is("MUFU FADD FMUL FFMA F2FP")) is_after_mma = false;
      if (!instruction.opcode.ends_with("GMMA")) continue;
      if (is_under_way) return false;
      some_follow_directly = some_follow_directly || is_after_mma;
      is_after_mma = is_under_way = true;
    }
    if (is_under_way) return false;
  }
  return some_follow_directly;
}

}  // namespace warpgauge
