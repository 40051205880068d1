import { badge, button, choosableRows, el, markRows, reveal } from "../shared/dom.js";
import { quantity } from "../shared/units.js";
import { launchAddress, visit } from "./address.js";
import { fileName, report } from "./data.js";

/** @param {number} offset */
export function offsetText(offset) {
  return offset.toString(16).padStart(4, "0");
}

/** @param {PackedActivity} packed @returns {Activity} */
function unpacked([heat = 0, executed = 0, stall = 0, excess = 0, blame = 0, producer = 0]) {
  const { texts } = report;
  return { heat, executed, stall: texts[stall], excess: texts[excess], blame: texts[blame], producer };
}

/** @param {Activity} activity @param {number} hottest @param {HTMLElement[]} cells */
function heatRow(activity, hottest, cells) {
  const share = el("td", { class: "number heat" }, activity.heat > 0 && quantity(activity.heat, "share"));
  const row = el("tr", { tabindex: -1 }, share, cells);
  row.style.setProperty("--heat", String(hottest > 0 ? activity.heat / hottest : 0));
  return row;
}

/** @param {Activity[]} activities */
function highestHeat(activities) {
  return activities.reduce((most, { heat }) => Math.max(most, heat), 0);
}

/** @param {string} text */
function headingRow(text) {
  return el("tr", { class: "heading" }, el("td", { colspan: 7 }, text));
}

/** Source and SASS side by side. Choosing a row of one marks its counterparts in the other. */
export class SourceView {
  /** @param {Launch} launch @param {Profile} profile */
  constructor(launch, profile) {
    this.launch = launch;
    /** @type {{ link: HTMLElement, place: string } | null} what led here, and to which line */
    this.origin = null;
    this.profile = profile;
    this.listing = report.listings[profile.listing];
    const measured = new Map(profile.rows);
    this.activities = this.listing.map((_, index) => unpacked(measured.get(index) ?? []));
    this.lineBody = el("tbody");
    this.sassBody = el("tbody");
    /** @type {Map<string, HTMLTableRowElement>} by place */
    this.lineRows = new Map();
    /** @type {HTMLTableRowElement[]} */
    this.sassRows = [];
    this.addLines();
    this.addInstructions();

    const share = profile.sampled ? "samples" : "executed";
    const pane = (/** @type {string} */ name, /** @type {string[]} */ titles, /** @type {HTMLElement} */ body) => {
      const head = el(
        "thead",
        {},
        el(
          "tr",
          {},
          titles.map((title) => el("th", {}, title)),
        ),
      );
      return el("div", { class: `pane ${name}` }, el("table", { "aria-label": name }, head, body));
    };
    this.linePane = pane("source", [share, "line", "live", "source"], this.lineBody);
    this.sassPane = pane("sass", [share, "offset", "SASS", "main stall", "runs", "live", "control"], this.sassBody);
    this.status = el("p", { class: "status", "aria-live": "polite" });
    this.back = el("p", { class: "back" });
    const noLines = el("p", { class: "dim" }, "No source lines: compile with -lineinfo to get them.");
    this.node = el(
      "div",
      { class: "code" },
      !profile.sampled && el("p", { class: "dim" }, "Heat shows executions, not time: --set full adds PC samples."),
      profile.notes.map((note) => el("p", { class: "dim code-note" }, note)),
      this.back,
      this.status,
      el("div", { class: "panes" }, this.lineRows.size > 0 ? this.linePane : noLines, this.sassPane),
    );
    this.node.addEventListener("keydown", ({ key }) => key === "Escape" && this.back.querySelector("button")?.click());
    choosableRows(this.lineBody, (row) => this.chooseLine(row.dataset.place ?? ""));
    choosableRows(this.sassBody, (row) => this.chooseInstruction(this.sassRows.indexOf(row)));
  }

  addLines() {
    const context = 3;
    const measured = new Map(this.profile.lines.map(({ place, activity }) => [String(place), activity]));
    const places = new Map(this.listing.flatMap(({ place }) => (place ? [[String(place), place]] : [])));
    const path = (/** @type {LineIndex} */ place) => report.files[place[0]].path;
    const lines = [...places]
      .map(([key, place]) => ({ place, ...unpacked(measured.get(key) ?? []) }))
      .sort((a, b) => path(a.place).localeCompare(path(b.place), "en"));
    const hottest = highestHeat(lines);
    /** @type {Map<string, number>} by place, the most registers that are live at any of its instructions */
    const live = new Map();
    for (const { place, live: count } of this.listing) {
      if (count !== undefined) live.set(String(place), Math.max(count, live.get(String(place)) ?? 0));
    }
    for (const file of new Set(lines.map(({ place }) => place[0]))) {
      const active = new Map(lines.filter(({ place }) => place[0] === file).map((line) => [line.place[1], line]));
      const texts = new Map(report.files[file].lines);
      const near = [...active.keys()].flatMap((at) =>
        Array.from({ length: 2 * context + 1 }, (_, i) => at + i - context),
      );
      const numbers = [...new Set(near)].filter((at) => active.has(at) || texts.has(at)).sort((a, b) => a - b);
      this.lineBody.append(headingRow(fileName(report.files[file].path)));
      numbers.forEach((number, index) => {
        if (index > 0 && numbers[index - 1] !== number - 1) this.lineBody.append(headingRow("⋯"));
        const row = heatRow(active.get(number) ?? unpacked([]), hottest, [
          el("td", { class: "number dim" }, String(number)),
          el("td", { class: "number dim live" }, String(live.get(String([file, number])) ?? "")),
          el(
            "td",
            { class: active.has(number) ? "text" : "text dim" },
            texts.get(number) ?? "(the source text was not recorded)",
          ),
        ]);
        row.dataset.place = String([file, number]);
        this.lineRows.set(row.dataset.place, row);
        this.lineBody.append(row);
      });
    }
  }

  addInstructions() {
    const hottest = highestHeat(this.activities);
    const several = this.listing.filter((instruction) => instruction.function).length > 1;
    this.listing.forEach((instruction, index) => {
      const activity = this.activities[index];
      if (several && instruction.function) this.sassBody.append(headingRow(instruction.function));
      if (instruction.label) this.sassBody.append(headingRow(`${instruction.label.slice(0, 60)}:`));
      const excess = activity.excess && badge("warning", "excess");
      const row = heatRow(activity, hottest, [
        el("td", { class: "dim" }, offsetText(instruction.offset)),
        el("td", { class: "text" }, instruction.text || "(no nvdisasm was found)", excess),
        el("td", {}, activity.stall),
        el("td", { class: "number" }, this.profile.counted ? quantity(activity.executed) : "n/a"),
        el("td", { class: "number dim" }, String(instruction.live ?? "")),
        el("td", { class: "dim" }, instruction.control),
      ]);
      this.sassRows.push(row);
      this.sassBody.append(row);
    });
  }

  /** @param {string} place @param {number[]} instructions @param {number | undefined} focus the one to describe */
  mark(place, instructions, focus) {
    const line = this.lineRows.get(place);
    markRows(this.lineBody, line ? [line] : []);
    markRows(
      this.sassBody,
      instructions.map((index) => this.sassRows[index]),
    );
    this.sassBody.querySelector(".producer")?.classList.remove("producer");
    if (line) reveal(this.linePane, line);
    this.offerWayBack(place);
    if (focus === undefined) {
      this.status.replaceChildren("No instruction comes from this line.");
      return;
    }
    reveal(this.sassPane, this.sassRows[focus]);
    const { producer, blame, stall, heat, excess } = this.activities[focus];
    const facts = [
      `${quantity(heat, "share")} of the ${this.profile.sampled ? "samples" : "executions"}`,
      stall && `mostly ${stall}`,
      excess && `${excess} beyond the ideal`,
      blame,
    ];
    this.status.replaceChildren(
      el("code", {}, offsetText(this.listing[focus].offset)),
      ` ${facts.filter(Boolean).join("; ")}. `,
    );
    if (!blame) return;
    this.sassRows[producer].classList.add("producer");
    this.status.append(button("link", () => this.goTo(producer), "Go to the producer"));
  }

  /** @param {string} place */
  findingAt(place) {
    const [file, number] = place.split(",").map(Number);
    const isHere = (/** @type {Place | SourceLine} */ at) => at.line === number && at.file === report.files[file]?.path;
    return this.launch.findings.find(({ location }) => location && [location, ...location.peers].some(isHere));
  }

  /** Shows a link to this line's own finding, or else back to where the reader came from. @param {string} place */
  offerWayBack(place) {
    const { origin } = this;
    const finding = origin?.place === place ? undefined : this.findingAt(place);
    const leave = () => {
      visit(launchAddress(this.launch.id));
      const article = finding && document.querySelector(`#launch [data-rule="${CSS.escape(finding.rule)}"]`);
      const target = /** @type {HTMLElement} */ (article ?? origin?.link ?? document.getElementById("launch"));
      target.focus({ preventScroll: true });
      target.scrollIntoView({ block: article || origin ? "center" : "start" });
    };
    const text = finding ? `To this line's finding: ${finding.title}` : `Back to the ${origin ? "finding" : "top"}`;
    this.back.replaceChildren(button("link", leave, `${text} (Escape)`));
  }

  /** @param {number} index */
  chooseInstruction(index) {
    this.mark(String(this.listing[index].place), [index], index);
  }

  /** @param {string} place */
  chooseLine(place) {
    const own = this.listing.flatMap((instruction, index) => (String(instruction.place) === place ? [index] : []));
    const byHeat = [...own].sort((a, b) => this.activities[b].heat - this.activities[a].heat);
    this.mark(place, own, byHeat[0]);
  }

  /** Call it once the view is in the document, where it can scroll. */
  start() {
    if (this.listing.length > 0) this.chooseInstruction(this.profile.hottest[0] ?? 0);
  }

  /** @param {number} index */
  goTo(index) {
    if (index >= this.listing.length) return;
    this.chooseInstruction(index);
    this.node.scrollIntoView({ block: "nearest" });
    this.sassRows[index].focus({ preventScroll: true });
  }

  /** @param {string} name of the function @param {number} offset */
  goToOffset(name, offset) {
    const first = this.listing.findIndex((instruction) => instruction.function === name);
    const index = this.listing.findIndex((instruction, i) => i >= first && instruction.offset === offset);
    if (index < 0) return;
    const link = document.activeElement;
    this.origin = link instanceof HTMLButtonElement ? { link, place: String(this.listing[index].place) } : null;
    visit(launchAddress(this.launch.id, index));
  }
}
