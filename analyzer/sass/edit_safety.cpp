#include "sass/edit_safety.hpp"

#include <charconv>

#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

using Node = DataFlow::Node;

bool reads_memory(const Decoded& i) {
  return i.is("LDG LD LDGSTS LDS LDSM LDL ATOM ATOMG ATOMS") || i.is_warpgroup_mma();
}
bool writes_memory(const Decoded& i) { return i.is("STG ST LDGSTS STS STSM STAS STL ATOM ATOMG ATOMS RED REDG REDAS"); }
bool orders_memory(const Decoded& i) { return i.is("BAR MEMBAR CCTL"); }

// Every input of these counts. R2UR is here because descriptors, which uniform registers hold, are not decoded.
bool steers(const Decoded& i) {
  return i.is(
             "BRA BRX BRXU JMP JMX CALL RET EXIT BREAK BSYNC BMOV BPT KILL WARPSYNC NANOSLEEP BAR SYNCS ARRIVES "
             "R2UR") ||
         i.opcode.starts_with("UTMA") || i.opcode.starts_with("UBLK") || i.opcode.starts_with("UCGABAR");
}

std::vector<bool> reachable(std::vector<Node> seeds, const std::vector<std::vector<Node>>& links) {
  return reachable_from(std::move(seeds), links.size(),
                        [&links](Node node, std::vector<Node>& open) { append(open, links[node]); });
}

}  // namespace

EditSafety::EditSafety(const FunctionCode& function, std::span<const Decoded> code, std::span<const Purpose> purposes,
                       std::vector<Count> counts, std::vector<ArgumentMask> arrays)
    : function_(function),
      code_(code),
      purposes_(purposes),
      counts_(std::move(counts)),
      arrays_(std::move(arrays)),
      flow_(function, code),
      sources_(flow_.sources.size()),
      readers_(flow_.sources.size()) {
  std::vector<std::size_t> inner_calls;
  for (const auto& subroutine : flow_.subroutines) append(inner_calls, subroutine.calls);
  for (Node node = 0; node < flow_.sources.size(); ++node) {
    if (flow_.is_instruction(node) && counts_[node].executed == 0) continue;
    for (const auto& edge : flow_.sources[node]) link(edge.node, node);
    if (!flow_.is_instruction(node)) continue;
    const Decoded& i = code[node];
    calls_out_ = calls_out_ || (i.is("CALL") && counts_[node].threads > 0 && !contains(inner_calls, node));
    has_mbarriers_ = has_mbarriers_ || i.is("SYNCS ARRIVES UCGABAR_ARV") || (i.is("ATOMS") && i.has_modifier("ARRIVE"));
  }
  link_through_memory();
}

void EditSafety::link(Node from, Node to) {
  sources_[to].push_back(from);
  readers_[from].push_back(to);
}

// An access to an unknown part of a space, which is "", may be to any part.
Node EditSafety::place(const std::string& space, const std::string& part, bool written) {
  const auto node_named = [this](const std::string& name) {
    const auto [entry, fresh] = places_.try_emplace(name, static_cast<Node>(sources_.size()));
    if (fresh) {
      sources_.emplace_back();
      readers_.emplace_back();
    }
    return entry->second;
  };
  const Node any_write = node_named(space + " written");
  const Node any_read = node_named(space + " read");
  const bool is_new = !places_.contains(concat(space, ':', part));
  const Node own = node_named(concat(space, ':', part));
  if (is_new) {
    link(any_write, own);
    link(own, any_read);
  }
  return !part.empty() ? own : written ? any_write : any_read;
}

std::vector<Node> EditSafety::memory_of(std::size_t i, bool written) {
  const Decoded& access = code_[i];
  std::vector<Node> nodes;
  if (access.is("LD ST ATOM"))
    return {place("global", "", written), place("shared", "", written), place("local", "", written)};
  if (access.is("LDL STL")) {
    const std::string slot = stack_slot(function_.instructions[i].text);
    unsigned offset = 0;
    if (const std::size_t at = slot.find("0x"); at != std::string::npos)
      std::from_chars(slot.data() + at + 2, slot.data() + slot.size(), offset, 16);
    for (unsigned byte = 0; byte < access.width; byte += 4)
      nodes.push_back(place("local", slot.empty() ? "" : concat((offset + byte) / 4), written));
    return nodes;
  }
  if (!access.is("LDG STG ATOMG RED REDG") && (written || !access.is("LDGSTS"))) return {place("shared", "", written)};
  // The compiler uses the read-only path only for memory that the kernel does not write.
  if (access.has_modifier("CONSTANT")) return {};
  for (std::size_t array = 0; array < arrays_.size(); ++array) {
    if ((purposes_[i].address_from & arrays_[array]).any()) nodes.push_back(place("global", concat(array), written));
  }
  return nodes.empty() ? std::vector{place("global", "", written)} : nodes;
}

// Without a barrier, a fence or a retry, any write to shared or global memory may be seen too early or too late.
void EditSafety::link_through_memory() {
  const Node order = place("order", "of writes", true);
  for (Node i = 0; i < code_.size(); ++i) {
    if (counts_[i].threads == 0) continue;
    for (const Node from : reads_memory(code_[i]) ? memory_of(i, false) : std::vector<Node>()) link(from, i);
    for (const Node to : writes_memory(code_[i]) ? memory_of(i, true) : std::vector<Node>()) link(i, to);
    if (writes_memory(code_[i]) && !code_[i].is("STL")) link(order, i);
    if (orders_memory(code_[i]) || purposes_[i].retries) link(i, order);
  }
}

std::optional<Edit> EditSafety::constant_guard(std::size_t i) const {
  constexpr double warp_size = 32;
  if (!code_[i].guard) return std::nullopt;
  if (counts_[i].threads == 0) return Edit::never;
  const bool follows_all_threads = i > 0 && function_.instructions[i].label.empty() && !code_[i - 1].guard &&
                                   !steers(code_[i - 1]) && counts_[i - 1].threads == counts_[i].threads;
  const bool none_falls_through = code_[i].is("BRA EXIT") && i + 1 < code_.size() && counts_[i + 1].executed == 0;
  const bool is_always_on =
      counts_[i].threads == warp_size * counts_[i].executed || follows_all_threads || none_falls_through;
  return is_always_on ? std::optional(Edit::always) : std::nullopt;
}

// DataFlow lists the guard last.
std::optional<Node> EditSafety::guard_of(std::size_t i) const {
  return code_[i].guard ? std::optional(flow_.sources[i].back().node) : std::nullopt;
}

std::vector<Node> EditSafety::steering_inputs(std::size_t i) const {
  const Decoded& instruction = code_[i];
  const bool accesses_memory = reads_memory(instruction) || writes_memory(instruction) || instruction.is("LDC");
  const std::optional<Edit> fixed = constant_guard(i);
  std::vector<Node> inputs;
  if (counts_[i].executed == 0 || fixed == Edit::never) return inputs;
  for (const auto& edge : std::span(flow_.sources[i]).first(flow_.sources[i].size() - (fixed ? 1 : 0))) {
    if (steers(instruction) || edge.use == Decoded::Use::address ||
        (accesses_memory && edge.use == Decoded::Use::condition))
      inputs.push_back(edge.node);
  }
  return inputs;
}

bool EditSafety::may_edit(std::size_t i, Edit edit) const {
  const Decoded& instruction = code_[i];
  const bool disturbs_mbarriers =
      orders_memory(instruction) || instruction.is("ATOMS") || (edit == Edit::broadcast && writes_memory(instruction));
  return !calls_out_ && allows(edit, instruction, function_.instructions[i].text) &&
         (!instruction.is("BRA") || purposes_[i].retries) && !(has_mbarriers_ && disturbs_mbarriers);
}

Edits EditSafety::safe_edits(const std::vector<std::size_t>& chosen, Edit edit) const {
  Edits edits;
  for (const std::size_t i : chosen) {
    if (may_edit(i, edit)) edits[i] = edit;
  }
  // Warps can meet at one barrier from different places in the code, so all barriers go or none.
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (code_[i].is("BAR") && counts_[i].executed > 0 && !edits.contains(i))
      std::erase_if(edits, [this](const auto& entry) { return code_[entry.first].is("BAR"); });
  }
  std::vector<Node> needed;
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (edit == Edit::broadcast || !edits.contains(i)) append(needed, steering_inputs(i));
  }
  const std::vector<bool> is_needed = reachable(std::move(needed), sources_);
  std::erase_if(edits, [&is_needed](const auto& entry) { return is_needed[entry.first]; });

  std::vector<Node> edited;
  for (const auto& entry : edits) edited.push_back(static_cast<Node>(entry.first));
  const std::vector<bool> is_garbage = reachable(std::move(edited), readers_);
  for (std::size_t i = 0; i < code_.size(); ++i) {
    const std::optional<Node> guard = guard_of(i);
    const std::optional<Edit> fixed = constant_guard(i);
    if (counts_[i].executed > 0 && guard && fixed && is_garbage[*guard]) edits.try_emplace(i, *fixed);
  }
  return edits;
}

}  // namespace warpgauge
