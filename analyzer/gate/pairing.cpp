#include "gate/pairing.hpp"

#include <array>

#include "analysis/kernel/identity.hpp"
#include "capture/name_filter.hpp"

namespace warpgauge {
namespace {

using Kind = Pairing::Kind;

struct Member {
  std::string key;
  KeyParts parts;
  const Scalars* arguments;
};

// The binaries and argument sets that share a kernel name and launch shape.
struct Variants {
  std::vector<Member> members;
  bool is_in_scope = true, is_paired = false;
  [[nodiscard]] const KeyParts& parts() const { return members.front().parts; }
};
using Kernels = std::vector<Variants>;

Kernels kernels_of(std::vector<Member> members) {
  const auto kernel = [](const Member& m) {
    return std::tie(m.parts.test, m.parts.name, m.parts.shape, m.parts.settings);
  };
  const auto order = [&](const Member& m) {
    return std::tuple_cat(kernel(m), std::tie(m.parts.code, m.parts.argument_set));
  };
  std::sort(members.begin(), members.end(), [&](const Member& a, const Member& b) { return order(a) < order(b); });
  Kernels all;
  for (Member& member : members) {
    if (all.empty() || kernel(all.back().members.front()) != kernel(member)) all.emplace_back();
    all.back().members.push_back(std::move(member));
  }
  return all;
}

// The number of scalar arguments that differ. Returns 0 if either side has none recorded, as for a kernel that takes
// only pointers.
std::size_t differences(const Member& one, const Member& other) {
  const Scalars& a = *one.arguments;
  const Scalars& b = *other.arguments;
  if (a.empty() || b.empty()) return 0;
  std::size_t count = std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) count += a[i] != b[i] ? 1 : 0;
  return count;
}

// Whether the run would have shown an entry's kernel, if the program still launched it.
class RunScope {
 public:
  explicit RunScope(const Capture& capture) : is_known_(!capture.filtered || !capture.filters.empty()) {
    for (const Launch& launch : capture.launches) has_program_ = has_program_ || launch.test.empty();
    for (const Selection& filter : capture.filters) {
      is_known_ = is_known_ && !filter.chooses_by_more_than_names() && filter.name_base == NameBase::function;
      names_.emplace_back(filter);
    }
  }

  [[nodiscard]] bool covers(const KeyParts& entry, const std::set<std::string>& tests) const {
    if (!entry.test.empty()) return tests.contains(entry.test);
    return has_program_ && is_known_ && std::all_of(names_.begin(), names_.end(), [&](const NameFilter& names) {
             return names.matches(entry.function);
           });
  }

 private:
  bool is_known_;
  bool has_program_ = false;
  std::vector<NameFilter> names_;
};

class Matcher {
 public:
  Matcher(Pairing& pairing, Kernels now, Kernels before)
      : pairing_(pairing), now_(std::move(now)), before_(std::move(before)) {}

  // Pairs a kernel with a baseline entry if they agree in the given key parts, and no other unpaired kernel or entry
  // does.
  void match(Kind kind, std::initializer_list<std::string KeyParts::*> parts) {
    for (const auto& [shared, sides] : group_by(parts, kind == Kind::other_name)) {
      const auto& [now, before] = sides;
      if (now.size() != 1 || before.size() != 1) continue;
      const bool is_renamed = now[0]->parts().function != before[0]->parts().function;
      if (is_renamed && differences(now[0]->members.front(), before[0]->members.front()) > 0) continue;
      pair_members(*now[0], *before[0], kind);
      now[0]->is_paired = before[0]->is_paired = true;
    }
  }

  // An entry without Triton settings, as when they could not be read, is paired with every setting of its kernel.
  void match_unsplit_entries() {
    for (const auto& [shared, sides] : group_by({&KeyParts::name, &KeyParts::shape}, false)) {
      const auto& [now, before] = sides;
      if (now.empty() || before.size() != 1 || !before[0]->parts().settings.empty()) continue;
      for (Variants* kernel : now) {
        pair_members(*kernel, *before[0], Kind::other_code);
        kernel->is_paired = before[0]->is_paired = true;
      }
    }
  }

  // Pairs the kernels of a test that has no entries, because it was renamed or the baseline does not record tests, with
  // the same launch under another test.
  void match_other_tests() {
    std::multimap<std::pair<std::string, std::string>, const Variants*> entries;
    std::set<std::string> tests;
    for (const Variants& kernel : before_) {
      entries.emplace(std::pair(kernel.parts().name, kernel.parts().shape), &kernel);
      tests.insert(kernel.parts().test);
    }
    for (Variants& kernel : now_) {
      const KeyParts& parts = kernel.parts();
      if (parts.test.empty() || tests.contains(parts.test)) continue;
      for (auto [entry, end] = entries.equal_range({parts.name, parts.shape}); entry != end; ++entry) {
        const Variants& other = *entry->second;
        const bool is_alike = (other.parts().settings.empty() || other.parts().settings == parts.settings) &&
                              differences(kernel.members.front(), other.members.front()) == 0;
        if (is_alike && !std::exchange(kernel.is_paired, true)) pair_members(kernel, other, Kind::other_test);
      }
    }
  }

  void finish() {
    std::set<std::string> used;
    for (const auto& entry : pairing_.counterparts) used.insert(entry.second.key);
    for (const Variants& kernel : before_) {
      for (const Member& member : kernel.members) {
        if (kernel.is_in_scope && !used.contains(member.key)) pairing_.vanished.push_back(member.key);
      }
    }
    for (const auto& [test, sides] : group_by({}, true)) {
      if (sides[0].empty() || sides[1].empty()) continue;
      for (const Variants* kernel : sides[0]) pairing_.doubtful_kernels.push_back(kernel->members.front().key);
      for (const Variants* kernel : sides[1]) pairing_.doubtful_entries.push_back(kernel->members.front().key);
    }
  }

 private:
  // Groups the unpaired kernels by test and by the given key parts. In each group, [0] holds those of the run and [1]
  // those of the baseline.
  std::map<Strings, std::array<std::vector<Variants*>, 2>> group_by(
      std::initializer_list<std::string KeyParts::*> parts, bool only_in_scope) {
    std::map<Strings, std::array<std::vector<Variants*>, 2>> groups;
    for (const std::size_t side : {0U, 1U}) {
      for (Variants& kernel : side == 0 ? now_ : before_) {
        if (kernel.is_paired || (only_in_scope && !kernel.is_in_scope)) continue;
        Strings shared{kernel.parts().test};
        for (const auto part : parts) shared.push_back(kernel.parts().*part);
        groups[shared].at(side).push_back(&kernel);
      }
    }
    return groups;
  }

  // Pairs the variants whose arguments differ least first, breaking ties by launch order.
  void pair_members(const Variants& now, const Variants& before, Kind kind) {
    std::vector<std::array<std::size_t, 3>> candidates;
    for (std::size_t i = 0; i < now.members.size(); ++i) {
      for (std::size_t j = 0; j < before.members.size(); ++j)
        candidates.push_back({differences(now.members[i], before.members[j]), i, j});
    }
    std::sort(candidates.begin(), candidates.end());
    std::set<std::size_t> taken;
    Strings guessed;
    for (const auto& [unlike, i, j] : candidates) {
      const Pairing::Counterpart entry{before.members[j].key, kind};
      if (taken.contains(j) || !pairing_.counterparts.try_emplace(now.members[i].key, entry).second) continue;
      taken.insert(j);
      if (unlike > 0) guessed.push_back(entry.key);
    }
    for (const Member& member : now.members) {
      const Kind loose = member.parts.argument_set == 0 && member.parts.code > 0 ? Kind::other_code : Kind::sibling;
      const bool is_left =
          pairing_.counterparts.try_emplace(member.key, Pairing::Counterpart{before.members.front().key, loose}).second;
      // An entry that was paired without an exact match of arguments could just as well belong to this leftover launch,
      // so mark both as doubtful.
      if (!is_left || loose != Kind::sibling || guessed.empty()) continue;
      pairing_.doubtful_kernels.push_back(member.key);
      for (const auto& key : guessed) add_once(pairing_.doubtful_entries, key);
    }
  }

  Pairing& pairing_;
  Kernels now_, before_;
};

}  // namespace

Pairing::Pairing(const Baseline& baseline, const Report& report) {
  std::vector<Member> kernels;
  std::set<std::string> tests;
  for (const KernelSummary& kernel : report.gated_kernels()) {
    const std::string key = baseline_key(*kernel.launches.front());
    tests.insert(
        kernels.emplace_back(Member{key, KeyParts(key), &kernel.launches.front()->launch->scalars}).parts.test);
  }
  std::vector<Member> entries;
  for (const auto& [key, entry] : baseline.kernels) entries.push_back({key, KeyParts(key), &entry.arguments});
  Kernels before = kernels_of(std::move(entries));
  const RunScope scope(report.capture);
  for (Variants& kernel : before) kernel.is_in_scope = scope.covers(kernel.parts(), tests);

  using Parts = KeyParts;
  Matcher matcher(*this, kernels_of(std::move(kernels)), std::move(before));
  matcher.match(Kind::same, {&Parts::name, &Parts::shape, &Parts::settings});
  matcher.match(Kind::same, {&Parts::name, &Parts::shape});
  matcher.match_unsplit_entries();
  matcher.match(Kind::other_shape, {&Parts::name, &Parts::settings});
  matcher.match(Kind::other_shape, {&Parts::name});
  matcher.match(Kind::other_name, {&Parts::function, &Parts::shape});
  matcher.match(Kind::other_name, {&Parts::function});
  matcher.match(Kind::other_name, {&Parts::shape});
  matcher.match_other_tests();
  matcher.finish();
}

}  // namespace warpgauge
