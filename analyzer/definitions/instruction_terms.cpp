#include "definitions/instruction_terms.hpp"

namespace warpgauge {
namespace {

using Kind = InstructionTerm::Kind;

constexpr std::size_t max_terms = 1000;

std::string upper(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

}  // namespace

InstructionTerms::InstructionTerms() {
  const Strings names{"executed",          "threads",           "samples",    "global_sectors", "excess_sectors",
                      "shared_wavefronts", "excess_wavefronts", "width",      "from_memory",    "per_thread",
                      "reaches_result",    "reaches_address",   "indirect",   "divides",        "fusable",
                      "combines_shared",   "combines_lanes",    "in_routine", "loaded_factors"};
  for (const auto& name : names) add({name, "", static_cast<Kind>(all.size())});
}

std::size_t InstructionTerms::add(InstructionTerm term) {
  if (all.size() >= max_terms) throw std::invalid_argument(concat("more than ", max_terms, " instruction terms"));
  slots_[lower(term.name)] = all.size();
  all.push_back(std::move(term));
  return all.size() - 1;
}

std::size_t InstructionTerms::slot_of(const std::string& name, const std::vector<Family>& families) {
  const std::string key = lower(name);
  if (const auto found = slots_.find(key); found != slots_.end()) return found->second;
  // These are added on first use: a value for each line would defeat the cache of `instruction_sums`.
  const std::map<std::string, Kind> rarely_used{{"line", Kind::line},
                                                {"argument", Kind::argument},
                                                {"unpacks", Kind::unpacks},
                                                {"retries", Kind::retries},
                                                {"varying_address", Kind::varying_address},
                                                {"from_mma", Kind::from_mma},
                                                {"copies", Kind::copies},
                                                {"in_main_loop", Kind::in_main_loop},
                                                {"in_epilogue", Kind::in_epilogue},
                                                {"result_registers", Kind::result_registers}};
  if (rarely_used.contains(key)) return add({name, "", rarely_used.at(key)});
  const std::string word = key.substr(key.find('.') + 1);
  if (key.starts_with("modifier.") && !word.empty()) return add({name, "", Kind::modifier, {upper(word)}});
  Strings candidates = keys_of(slots_);
  for (const std::string& pattern : access_pattern_names) {
    if (candidates.emplace_back("pattern." + pattern) == key) return add({name, "", Kind::pattern, {pattern}});
  }
  append(candidates, keys_of(rarely_used));
  for (const Family& family : families) {
    if (key == "family." + lower(family.name)) return add({name, "", Kind::family, {family.name}});
    if (key.starts_with("opcode.") && contains(family.opcodes, upper(word)))
      return add({name, "", Kind::opcode, {upper(word)}});
    candidates.push_back("family." + family.name);
    for (const auto& opcode : family.opcodes) candidates.push_back("opcode." + opcode);
  }
  const std::string hint = did_you_mean(name, candidates);
  throw std::invalid_argument(concat("an instruction has no '", name.substr(0, 200), "'",
                                     hint.empty() ? "; docs/writing-rules.md lists what it has" : hint));
}

Formula InstructionTerms::formula(const Yaml& node, const std::vector<Family>& families) {
  try {
    return {node.text(), [&](const std::string& name) { return Formula::Binding{{}, slot_of(name, families)}; }};
  } catch (const FormulaError& error) {
    node.fail(error.what(), error.offset);
  }
}

void InstructionTerms::define(const Yaml& name, const Yaml& body, const std::vector<Family>& families) {
  body.allow_keys({"doc", "value", "opcodes", "contains"});
  if (body.entries().size() != (body.find("doc") != nullptr ? 2 : 1))
    name.fail(concat("'", name.text(), "' needs exactly one of value, opcodes, contains"));
  if (slots_.contains(lower(name.text())))
    name.fail(concat("the instruction term '", name.text(), "' is already defined"));
  InstructionTerm term{name.text(), body.text_or("doc"), Kind::text, body["contains"].texts()};
  if (const Yaml* opcodes = body.find("opcodes")) {
    term.kind = Kind::opcode;
    term.texts = split(upper(join(opcodes->texts(), " ")), ' ');
  }
  if (const Yaml* value = body.find("value")) {
    term.kind = Kind::formula;
    term.formula = formula(*value, families);
  }
  try {
    add(std::move(term));
  } catch (const std::invalid_argument& error) {
    name.fail(error.what());
  }
}

}  // namespace warpgauge
