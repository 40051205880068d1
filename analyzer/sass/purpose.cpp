#include "sass/purpose.hpp"

#include "sass/data_flow.hpp"
#include "sass/encoding.hpp"
#include "sass/integer_division.hpp"

namespace warpgauge {
namespace {

using Node = DataFlow::Node;
using Use = Decoded::Use;
using Links = std::vector<std::vector<DataFlow::Edge>>;

bool loads(const Decoded& instruction) {
  return instruction.is("LDG LD LDS LDSM LDL ATOM ATOMG ATOMS TEX TLD TLD4 TXD SULD SUATOM LDTM") ||
         instruction.is_warpgroup_mma();
}

bool stores(const Decoded& instruction) {
  return instruction.is("STG ST STS STSM STL STAS ATOM ATOMG ATOMS RED REDG REDAS SUST SUATOM SURED STTM");
}

bool differs_by_thread(const Decoded& instruction) {
  const auto names_thread = [](std::string_view source) {
    return source.starts_with("SR_TID") || source.starts_with("SR_LANEID") || source.ends_with("MASK");
  };
  return instruction.is("LDL LDSM ATOM ATOMG ATOMS LDTM") || instruction.is_mma() ||
         std::any_of(instruction.sources.begin(), instruction.sources.end(), names_thread);
}

// Where the arguments begin in constant bank 0.
std::uint32_t first_argument(const FunctionCode& function) {
  const int capability = capability_of(function.arch);
  if (capability < 90) return 0x160;
  return capability < 100 ? 0x210 : 0x380;
}

class Finder {
 public:
  Finder(const FunctionCode& function, std::span<const Decoded> code)
      : purposes(code.size()), code_(code), flow_(function, code), first_argument_(first_argument(function)) {
    // In a device function, treat the arguments as loaded per-thread data, and the return value as a result.
    const bool is_kernel = std::any_of(code.begin(), code.end(), [](const Decoded& i) { return i.is("EXIT"); });
    const std::vector<bool> loaded = mark_dependents(&Purpose::from_memory, loads, !is_kernel);
    const std::vector<bool> varying = mark_dependents(&Purpose::per_thread, differs_by_thread, !is_kernel);
    mark_dependents(
        &Purpose::from_mma, [](const Decoded& i) { return i.is_mma(); }, false);
    mark_inputs(&Purpose::reaches_result,
                [&](const Decoded& reader, Use use) { return use == Use::value && (stores(reader) || !is_kernel); });
    mark_inputs(&Purpose::reaches_address, [](const Decoded&, Use use) { return use == Use::address; });
    trace_arguments(first_argument_);
    for (const Node node : integer_divisions(function, code, flow_)) purposes[node].divides = true;
    for (Node node = 0; node < code.size(); ++node) {
      for (const auto& edge : flow_.sources[node]) {
        purposes[node].indirect |= edge.use == Use::address && loaded[edge.node];
        purposes[node].varying_address |= edge.use == Use::address && varying[edge.node];
      }
      if (code[node].is("FADD DADD")) mark_fusable(node);
      if (code[node].is("FFMA FFMA2 DFMA HFMA2 IDP"))
        purposes[node].loaded_factors = is_loaded(node, 0) + is_loaded(node, 1);
      if (code[node].is("STS")) {
        purposes[node].combines_shared = combines_shared(node);
        purposes[node].copies = copies(node);
      }
      if (combines(code[node])) purposes[node].combines_lanes = combines_lanes(node);
      if (code[node].is("I2F I2FP")) mark_unpacking(node);
      if (code[node].is("UTMALDG UTMASTG UTMAREDG")) trace_descriptor(node);
      if (code[node].is("BRA")) purposes[node].retries = retries(function, node);
    }
    for (const auto& subroutine : flow_.subroutines) {
      if (!is_library_routine(function, subroutine)) continue;
      for (std::size_t at = subroutine.first; at < subroutine.end; ++at) purposes[at].in_routine = true;
    }
  }

  std::vector<Purpose> purposes;

 private:
  template <class Follows>
  std::vector<bool> spread(bool Purpose::*trait, std::vector<Node> seeds, const Links& links, Follows follows) {
    return reachable_from(std::move(seeds), links.size(), [&](Node node, std::vector<Node>& open) {
      if (flow_.is_instruction(node)) purposes[node].*trait = true;
      for (const auto& edge : links[node]) {
        if (follows(edge.use)) open.push_back(edge.node);
      }
    });
  }

  std::vector<bool> mark_dependents(bool Purpose::*trait, bool (*begins)(const Decoded&), bool from_caller) {
    std::vector<Node> seeds;
    if (from_caller) seeds.push_back(flow_.caller);
    for (Node node = 0; node < code_.size(); ++node) {
      if (begins(code_[node])) seeds.push_back(node);
    }
    return spread(trait, std::move(seeds), flow_.readers, [](Use) { return true; });
  }

  template <class Ends>
  void mark_inputs(bool Purpose::*trait, Ends ends) {
    std::vector<Node> seeds;
    for (Node node = 0; node < code_.size(); ++node) {
      for (const auto& edge : flow_.sources[node]) {
        if (ends(code_[node], edge.use)) seeds.push_back(edge.node);
      }
    }
    spread(trait, std::move(seeds), flow_.sources, [](Use use) { return use == Use::value; });
  }

  void trace_arguments(std::uint32_t first) {
    std::vector<ArgumentMask> origins(flow_.sources.size());
    std::vector<Node> open;
    for (Node node = 0; node < code_.size(); ++node) {
      const Decoded& instruction = code_[node];
      if (instruction.constants_end <= first) continue;
      const std::size_t last = argument_bit(instruction.constants_end - 1 - first);
      for (std::size_t bit = argument_bit(std::max(instruction.constants_begin, first) - first); bit <= last; ++bit)
        origins[node].set(bit);
      open.push_back(node);
    }
    for (std::size_t next = 0; next < open.size(); ++next) {
      const ArgumentMask origin = origins[open[next]];
      for (const auto& [reader, use, operand] : flow_.readers[open[next]]) {
        if (use == Use::address) purposes[reader].address_from |= origin;
        if (use != Use::value || (origin & ~origins[reader]).none()) continue;
        origins[reader] |= origin;
        open.push_back(reader);
      }
    }
  }

  // A descriptor that is itself an argument is not loaded. Its address is that of all arguments, plus its offset.
  void trace_descriptor(Node copy) {
    const auto passes = [](const Decoded& i) {
      return i.is_move() || i.is("R2UR") || (i.mnemonic == "IMAD.U32" && i.sources.front() == "RZ");
    };
    const auto is_arguments_address = [this](Node node) {
      return code_[node].is("LDC ULDC LDCU") && code_[node].constants_end <= first_argument_;
    };
    for (const Node sum : producers(copy, 1, passes, Use::address)) {
      const std::vector<Node> terms = producers(sum, std::nullopt, passes);
      if (!code_[sum].is("IADD IADD3 UIADD3") || terms.empty() ||
          !std::all_of(terms.begin(), terms.end(), is_arguments_address))
        continue;
      for (const std::string_view source : code_[sum].sources) {
        if (const auto offset = immediate_in(source)) purposes[copy].address_from.set(argument_bit(*offset));
      }
    }
  }

  // Marks a multiplication that could be fused with this addition. An FMA holds one product, so at most one is marked.
  void mark_fusable(Node sum) {
    const Decoded& addition = code_[sum];
    const auto rounds_as_usual = [](const Decoded& i) {
      return !i.has_modifier("RZ") && !i.has_modifier("RM") && !i.has_modifier("RP");
    };
    for (const auto& [node, use, operand] : flow_.sources[sum]) {
      if (use != Use::value || !flow_.is_instruction(node) || !has_one_reader(node)) continue;
      const Decoded& product = code_[node];
      const std::string plain =
          concat(addition.is("FADD") ? "FMUL" : "DMUL", addition.has_modifier("FTZ") ? ".FTZ" : "");
      if (product.mnemonic != plain || !rounds_as_usual(addition) || has_text(addition.sources[operand], "|")) continue;
      purposes[node].fusable = true;
      return;
    }
  }

  // A predicated write always feeds a merge node. That node counts as a reader only if something reads it in turn.
  [[nodiscard]] bool has_one_reader(Node node) const {
    return std::count_if(flow_.readers[node].begin(), flow_.readers[node].end(), [this](const DataFlow::Edge& edge) {
             return flow_.is_instruction(edge.node) || !flow_.readers[edge.node].empty();
           }) == 1;
  }

  // The instructions that produce an operand's value, looking through merge nodes and through the instructions that
  // `is_transparent` accepts.
  template <class Transparent>
  std::vector<Node> producers(Node reader, std::optional<unsigned> operand, Transparent is_transparent,
                              Use use = Use::value) const {
    constexpr std::size_t most_visited = 48;
    std::vector<Node> found;
    std::vector<Node> visited{reader};
    for (std::size_t next = 0; next < std::min(visited.size(), most_visited); ++next) {
      for (const auto& edge : flow_.sources[visited[next]]) {
        if (edge.use != (next == 0 ? use : Use::value) || (next == 0 && operand && edge.operand != *operand)) continue;
        const bool passes = !flow_.is_instruction(edge.node) || is_transparent(code_[edge.node]);
        std::vector<Node>& list = passes ? visited : found;
        if (list.size() < most_visited && !contains(list, edge.node)) list.push_back(edge.node);
      }
    }
    return found;
  }

  static bool only_converts(const Decoded& i) {
    const bool widens_half = i.is("HADD2") && i.has_modifier("F32");
    const bool shifts = i.is("IMAD") && (i.has_modifier("U32") || i.has_modifier("SHL")) && i.reads.size() == 1;
    return i.is_move() || widens_half || shifts || (i.is("SHF LOP3") && i.reads.size() == 1) ||
           i.is("PRMT F2F I2F I2FP SEL FSEL CS2R");
  }

  [[nodiscard]] bool is_loaded(Node reader, unsigned operand) const {
    const std::vector<Node> found = producers(reader, operand, only_converts);
    return std::any_of(found.begin(), found.end(), [this](Node node) { return loads(code_[node]); });
  }

  // Whether the store writes a global load's result unchanged. CS2R only zeroes the registers of a masked load.
  [[nodiscard]] bool copies(Node store) const {
    const std::vector<Node> found =
        producers(store, std::nullopt, [](const Decoded& i) { return i.is_move() || i.is("CS2R"); });
    return !found.empty() && std::all_of(found.begin(), found.end(), [&](Node node) {
      return code_[node].is("LDG LD") && code_[node].width == code_[store].width;
    });
  }

  // Follows a conversion's operand back through instructions that have no other input that varies by thread.
  void mark_unpacking(Node conversion) {
    std::vector<Node> steps{conversion};
    const auto extracts = [&](const Decoded& i) {
      const bool is_step = i.is("SHF LOP3 PRMT SGXT LEA IADD3 VIADD IMAD MOV") &&
                           std::count_if(i.reads.begin(), i.reads.end(),
                                         [](const auto& read) { return read.from < Decoded::first_uniform; }) == 1;
      if (is_step) steps.push_back(static_cast<Node>(&i - code_.data()));
      return is_step;
    };
    const std::vector<Node> origins = producers(conversion, 0, extracts);
    if (std::none_of(origins.begin(), origins.end(), [this](Node node) { return loads(code_[node]); })) return;
    for (const Node step : steps) purposes[step].unpacks = true;
  }

  [[nodiscard]] bool retries(const FunctionCode& function, Node branch) const {
    constexpr std::size_t longest_loop = 64;
    const std::string& text = function.instructions[branch].text;
    const auto swaps = [this](Node node) { return has_text(code_[node].mnemonic, ".CAS"); };
    bool has_swap = false;
    for (Node at = branch; code_[branch].guard && at-- > 0 && branch - at < longest_loop;) {
      has_swap = has_swap || swaps(at);
      const Strings labels =
          function.instructions[at].label.empty() ? Strings() : split(function.instructions[at].label, ' ');
      if (std::none_of(labels.begin(), labels.end(),
                       [&](const auto& label) { return text.ends_with(concat('(', label, ')')); }))
        continue;
      // The branch's guard must come from comparing what the swap returned.
      const Node test = flow_.sources[branch].back().node;
      const std::vector<Node> compared =
          has_swap ? producers(test, std::nullopt, [](const Decoded& i) { return i.is_move() || i.is("ISETP FSETP"); })
                   : std::vector<Node>();
      return std::any_of(compared.begin(), compared.end(), swaps) || (flow_.is_instruction(test) && swaps(test));
    }
    return false;
  }

  static bool combines(const Decoded& i) {
    return i.is("FADD DADD HADD2 IADD IADD3 VIADD FMNMX DMNMX HMNMX2 IMNMX VIMNMX FSEL SEL") ||
           (i.is("IMAD") && i.has_modifier("IADD"));
  }

  // Whether the instruction is a step of a warp reduction. Steps of a sorting network are excluded: they take both the
  // minimum and the maximum, or select one by lane, and so keep every value.
  [[nodiscard]] bool combines_lanes(Node step) const {
    const Decoded& i = code_[step];
    if (i.is("FSEL SEL") || (has_text(i.opcode, "MNMX") && (i.sources.empty() || !i.sources.back().ends_with("PT"))))
      return false;
    const auto moves = [](const Decoded& other) { return other.is_move(); };
    const std::vector<Node> terms = producers(step, std::nullopt, moves);
    return std::any_of(terms.begin(), terms.end(), [&](Node term) {
      const std::vector<Node> sent =
          code_[term].is("SHFL") && has_one_reader(term) ? producers(term, 0, moves) : std::vector<Node>();
      return std::find_first_of(sent.begin(), sent.end(), terms.begin(), terms.end()) != sent.end();
    });
  }

  [[nodiscard]] bool combines_shared(Node store) const {
    const std::vector<Node> last = producers(store, std::nullopt, [](const Decoded& i) { return i.is_move(); });
    const std::vector<Node> terms =
        producers(store, std::nullopt, [&](const Decoded& i) { return i.is_move() || combines(i); });
    return std::any_of(last.begin(), last.end(), [&](Node node) { return combines(code_[node]); }) &&
           std::any_of(terms.begin(), terms.end(), [this](Node node) { return code_[node].is("LDS"); });
  }

  std::span<const Decoded> code_;
  DataFlow flow_;
  std::uint32_t first_argument_;
};

}  // namespace

bool is_library_routine(const FunctionCode& function, const ControlFlow::Subroutine& subroutine) {
  return has_text(function.instructions[subroutine.first].label, "__internal_");
}

std::size_t argument_bit(std::uint32_t offset) {
  return std::min<std::size_t>(offset / sizeof(std::uint64_t), ArgumentMask().size() - 1);
}

std::vector<Purpose> purposes_of(const FunctionCode& function, std::span<const Decoded> code) {
  return Finder(function, code).purposes;
}

}  // namespace warpgauge
