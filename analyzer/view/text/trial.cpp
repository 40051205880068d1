#include "view/trial.hpp"

#include "view/account.hpp"
#include "view/text/parts.hpp"
#include "view/text/text.hpp"
#include "view/wording.hpp"

namespace warpgauge {

std::string render_trial_text(const Trial& trial, Style style) {
  Terminal terminal(style);
  const KernelChange* any = any_change(trial);
  terminal.paragraph(0, {concat("warpgauge: ", KernelName(trial.shape.mangled).brief, " of ", trial.capsule,
                                any != nullptr ? " on " + any->before->device->name : ""),
                         Tone::bold});
  terminal.line();
  std::vector<Terminal::Row> rows{Terminal::header({"variant", "result", "duration", "change"})};
  if (any != nullptr) rows.push_back({{"as lifted", Tone::dim}, "", time_text(any->before_ns), ""});
  for (const TriedVariant& variant : trial.variants) {
    const bool is_right = variant.outcome.result <= VariantOutcome::Result::close;
    const KernelChange* change = variant.change();
    rows.push_back({label_of(trial, variant),
                    {result_text(variant.outcome), is_right ? Tone::good : Tone::error},
                    change != nullptr ? time_text(change->after_ns) : "",
                    change != nullptr ? Terminal::Cell(change->summary, is_right ? tone_of(*change) : Tone::dim) : ""});
  }
  terminal.table(0, "llrL", rows);

  Strings shown;  // a compiler's error is often the same for all
  for (const TriedVariant& variant : trial.variants) {
    if (variant.outcome.detail.empty() || contains(shown, variant.outcome.detail)) continue;
    shown.push_back(variant.outcome.detail);
    const Strings lines = lines_of(variant.outcome.detail);
    terminal.line();
    terminal.paragraph(0, lines.front(), {label_of(trial, variant) + ": ", Tone::error});
    for (std::size_t i = 1; i < lines.size(); ++i) terminal.line({"  ", lines[i]});
  }
  if (const TriedVariant* best = best_of(trial)) {
    const KernelChange& change = *best->change();
    terminal.line();
    terminal.paragraph(0, change.summary, {label_of(trial, *best) + ": ", Tone::bold});
    print_reasons(terminal, change);
    if (!change.after->time_account.empty())
      terminal.paragraph(2, AccountView(best->comparison->after, *change.after).sentence(), {"now: ", Tone::accent});
    for (const Finding& finding : change.after->findings) {
      if (finding.severity > Severity::info && !contains(change.introduced, &finding)) print_finding(terminal, finding);
    }
  }
  return terminal.take();
}

}  // namespace warpgauge
