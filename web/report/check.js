import { badge, el, foldedList, notice } from "../shared/dom.js";
import { launchLink } from "./address.js";
import { report } from "./data.js";

const outcomeTones = { passed: "good", failed: "error", incomplete: "warning" };
const stateTones = { fails: "error", unmeasured: "warning", known: "info", waived: "info", minor: "info" };

/** @param {GateItem} item */
export function gateItemView({ rule, state, message, advice, waiver_reason: reason, waiver, accept, location }) {
  const place = location ? `${location.file}:${location.line}` : "";
  const way = (/** @type {string} */ label, /** @type {string | undefined} */ text) =>
    text && el("p", { class: "way" }, el("span", { class: "dim" }, label), el("code", {}, text));
  return el(
    "div",
    { class: "notice" },
    el("p", {}, badge(stateTones[state], state), " ", message, " ", el("code", { class: "dim" }, `${place} [${rule}]`)),
    reason && el("p", { class: "dim" }, `Waived because: ${reason}`),
    (state === "fails" || state === "unmeasured") && advice && el("p", {}, el("strong", {}, "Try: "), advice),
    way("To waive it, add under 'waivers:' in warpgauge.yaml: ", waiver),
    way("To accept it into the baseline: ", accept),
  );
}

/** @param {GateKernel} kernel */
function kernelGateView({ launch_ids: [id], added, items }) {
  const launch = report.launches[id];
  const title = el(
    "h3",
    {},
    launchLink(id, report.names[launch.name].brief),
    el("code", { class: "dim" }, launch.conditions[0]),
    added && badge("info", "not in the baseline"),
  );
  return el("article", { class: "entry" }, title, items.map(gateItemView));
}

/** @param {CheckData} check */
export function checkView(check) {
  const [failed, unmeasured, passed] = ["fail", "unmeasured", "pass"].map((wanted) =>
    check.kernels.filter(({ gate }) => gate === wanted),
  );
  const hasWaiver = (/** @type {GateKernel} */ { items }) => items.some(({ state }) => state === "waived");
  return el(
    "section",
    { class: "card check" },
    el("h2", {}, "Check ", badge(outcomeTones[check.outcome], check.outcome)),
    el("p", { class: "notice" }, check.summary),
    check.warnings.map((warning) => notice("warning", "warning", warning)),
    check.items.map(gateItemView),
    check.unused_waivers.map((waiver) => notice("info", "unused waiver", waiver)),
    check.vanished.map((identity) => notice("info", "vanished", identity)),
    check.notes.filter((note) => !report.notes.includes(note)).map((note) => notice("info", "note", note)),
    foldedList([...failed, ...unmeasured, ...passed.filter(hasWaiver)], 30, "more", kernelGateView),
    foldedList(
      passed.filter((kernel) => !hasWaiver(kernel)),
      0,
      "passed",
      kernelGateView,
    ),
  );
}
