import { badge, button, el, notice } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { quantity } from "../shared/units.js";
import { accessesCard, blocksCard } from "./accesses.js";
import { accountView } from "./account.js";
import { gateItemView } from "./check.js";
import { fileName, isSkipped, read, report } from "./data.js";
import { experimentsCard } from "./experiments.js";
import { rolesCard } from "./roles.js";
import { card, readingList, sectionCards } from "./sections.js";
import { offsetText, SourceView } from "./source.js";
import { hideTooltip, inputValues, meaning, withMetric, withTooltip } from "./tooltip.js";

/** @param {Place} place @param {SourceView | null} code */
function placeView(place, code) {
  const where = place.file ? `${fileName(place.file)}:${place.line}` : `offset ${offsetText(place.offset)}`;
  return el(
    "p",
    { class: "place" },
    button("link", () => code?.goToOffset(place.function, place.offset), where),
    " ",
    el("code", {}, (place.text ?? place.instruction ?? "").trim()),
    place.blame && el("span", { class: "dim" }, ` (${place.blame})`),
  );
}

/** @param {Launch} launch @param {Finding} finding @param {SourceView | null} code */
function findingView(launch, finding, code) {
  const rule = report.rules[finding.rule];
  const id = withTooltip(el("code", { class: "dim" }, finding.rule), () => [
    ...meaning(rule.doc, rule.caveat),
    el("p", { class: "formula" }, rule.when),
    ...inputValues(launch, Object.keys(finding.evidence)),
  ]);
  const gain = finding.estimated_speedup;
  return el(
    "article",
    { class: `finding ${finding.severity}`, "data-rule": finding.rule, tabindex: -1 },
    el(
      "h3",
      {},
      badge(finding.severity, finding.severity),
      finding.title,
      id,
      gain !== undefined &&
        badge("good", `${finding.basis} speed-up ${finding.at_most ? "at most " : ""}${quantity(gain, "x")}`),
    ),
    el("p", {}, finding.message),
    finding.location && placeView(finding.location, code),
    finding.location?.peers.map((peer) =>
      el("p", { class: "place" }, `${fileName(peer.file)}:${peer.line} `, el("code", {}, (peer.text ?? "").trim())),
    ),
    finding.advice && el("p", {}, el("strong", {}, "Try: "), finding.advice),
  );
}

/** @param {Launch} launch @param {SourceView | null} code */
function summaryView(launch, code) {
  const { brief, full } = report.names[launch.name];
  const duration = read(launch, report.roles.duration);
  const { account, undecided } = launch;
  const items = page.check?.kernels.find(({ launch_ids: ids }) => ids.includes(launch.id))?.items ?? [];
  const gateItems = items.filter(({ rule, state }) => rule === "budget" || rule === "regression" || state === "waived");
  const clean =
    report.judged &&
    !isSkipped(launch) &&
    !launch.problem &&
    !undecided &&
    launch.findings.length + gateItems.length === 0;
  return el(
    "section",
    { class: "card answer" },
    el(
      "h2",
      {},
      el("span", { class: "dim" }, `#${launch.id}`),
      withTooltip(el("span", { class: "kernel" }, brief), () => [el("code", {}, full)]),
      !isSkipped(launch) && withMetric(el("span", { class: "duration" }, duration.text), launch, duration.metric.name),
    ),
    account && accountView(launch, account, (place) => code?.goToOffset(place.function, place.offset)),
    el("p", { class: "dim" }, launch.conditions.join(" · ")),
    launch.problem && notice("error", isSkipped(launch) ? "skipped" : "incomplete", launch.problem),
    launch.summary && launch.counted && notice("verdict", launch.verdict, launch.summary),
    gateItems.map(gateItemView),
    launch.findings.map((finding) => findingView(launch, finding, code)),
    clean && notice("good", "clear", "No findings."),
    launch.floor_notes.length > 0 && notice("info", "floor", launch.floor_notes.join(" ")),
    undecided && notice("warning", "not evaluated", undecided),
    launch.notes.map((note) => notice("info", "note", note)),
  );
}

/** Returns the launch's code, if it has any. @param {HTMLElement} holder @param {Launch} launch */
export function showLaunch(holder, launch) {
  const code = launch.profile === null ? null : new SourceView(launch, report.profiles[launch.profile]);
  const asked = report.asked.map((name) => read(launch, name));
  const goTo = (/** @type {AccountPlace} */ place) => code?.goToOffset(place.function, place.offset);
  const details = () => [
    asked.length > 0 && card("asked", "Metrics", "", [readingList(launch, asked, false)]),
    launch.experiments.length > 0 && experimentsCard(launch),
    launch.accesses && accessesCard(launch.accesses, goTo),
    launch.block_times && blocksCard(launch.block_times),
    launch.warp_roles && rolesCard(launch.warp_roles, goTo),
    ...sectionCards(launch, code?.node),
  ];
  hideTooltip();
  holder.replaceChildren(el("div", {}, summaryView(launch, code), isSkipped(launch) ? [] : details()));
  code?.start();
  return code;
}
