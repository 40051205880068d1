import { button, el, notice, pageHeader, runNotices } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { addressed, followAddress, launchAddress, visit } from "./address.js";
import { checkView } from "./check.js";
import { report, warningsOf } from "./data.js";
import { diffView } from "./diff.js";
import { showLaunch } from "./launch.js";
import { LaunchTable } from "./launches.js";
import { rankingView } from "./ranking.js";
import { hideTooltip, installTooltip } from "./tooltip.js";

function unmeasuredNotices() {
  const reasons = report.launches.every(({ counted }) => !counted) ? report.launches.map(({ problem }) => problem) : [];
  return [...new Set(reasons)].slice(0, 3).map((reason) => reason && notice("error", "not measured", reason));
}

/** The launch to show when the address names none: the first that changed, failed, was ranked or warns. */
function openingLaunch() {
  const first =
    page.diff?.changes[0]?.launch ??
    page.check?.kernels.find(({ gate }) => gate === "fail")?.launch_ids[0] ??
    page.ranking?.rows.find(({ launch }) => launch !== null)?.launch;
  return (
    report.launches[first ?? -1] ??
    report.launches.find((launch) => warningsOf(launch).length > 0) ??
    report.launches[0]
  );
}

/** The table of launches, above the report of one. */
class LaunchesView {
  constructor() {
    /** @type {Launch | undefined} */
    this.launch = undefined;
    this.holder = el("div", { id: "launch", tabindex: -1 });
    this.table = new LaunchTable((launch, byKey) => visit(launchAddress(launch.id), byKey));
    this.node = el("div", {}, report.launches.length > 1 && this.table.node, this.holder);
  }

  /** @param {Launch} launch @param {number | undefined} instruction */
  show(launch, instruction) {
    if (launch !== this.launch) {
      this.launch = launch;
      this.table.mark(launch);
      this.code = showLaunch(this.holder, launch);
    }
    if (instruction !== undefined) this.code?.goTo(instruction);
  }
}

/** @param {HTMLElement} main */
function addViews(main) {
  const ranking = page.ranking && rankingView(page.ranking);
  const launches = report.launches.length > 0 ? new LaunchesView() : undefined;
  const tabs = [
    button("", () => visit("#ranking"), "Ranking"),
    button("", () => visit("#launches"), `All launches (${report.launches.length})`),
  ];
  const missing = el("div", { id: "missing", role: "alert" });
  main.append(el("div", {}, ranking && launches && el("nav", {}, tabs), missing, ranking, launches?.node));

  followAddress(() => {
    const { inLaunches, launch: id, instruction } = addressed();
    const named = report.launches.find((launch) => String(launch.id) === id);
    const isMissing = id !== undefined && !named;
    const onRanking = ranking !== undefined && (!inLaunches || isMissing);
    hideTooltip();
    tabs.forEach((tab, index) => tab.setAttribute("aria-current", String(index === (onRanking ? 0 : 1))));
    if (ranking) ranking.hidden = !onRanking && launches !== undefined;
    if (launches) launches.node.hidden = onRanking;
    if (!onRanking) launches?.show(named ?? openingLaunch(), named && instruction);
    missing.replaceChildren(isMissing ? notice("warning", "not found", `This report has no launch ${id}.`) : "");
    if (isMissing) missing.scrollIntoView({ block: "nearest" });
  });
}

const mainElement = el(
  "main",
  {},
  unmeasuredNotices(),
  runNotices(report),
  page.check && checkView(page.check),
  page.diff && diffView(page.diff),
);
document.body.append(pageHeader(report), mainElement);
installTooltip();
addViews(mainElement);
