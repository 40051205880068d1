import { badge, bar, button, choosableRows, el, markRows, reveal } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { isSkipped, read, report, warningsOf } from "./data.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style
 * @property {(launch: Launch) => string | number | null} key what it is sorted by
 * @property {(launch: Launch) => Child | Child[]} cell
 */

/** @type {Map<number | null, string[]>} by launch; only a ranking knows where launches come from */
const origins = new Map();
for (const job of page.ranking?.rows.flatMap((row) => [row, ...row.jobs]) ?? []) {
  origins.set(job.launch, [...(origins.get(job.launch) ?? []), job.origin_text]);
}

/** @param {string} role @param {string} title @returns {Column} */
function roleColumn(role, title = role) {
  const reading = (/** @type {Launch} */ launch) => read(launch, report.roles[role]);
  return {
    title,
    style: ["duration", "recoverable"].includes(role) ? "number" : "number wide",
    key: (launch) => reading(launch).number,
    cell: (launch) => {
      const { metric, number, text } = reading(launch);
      return [text, number !== null && metric.unit === "share" && bar(number)];
    },
  };
}

/** @returns {Column[]} */
function launchColumns() {
  const name = (/** @type {Launch} */ launch) => report.names[launch.name].brief;
  const verdict = (/** @type {Launch} */ launch) => (isSkipped(launch) ? "skipped" : launch.verdict);
  return [
    { title: "#", style: "number", key: (launch) => launch.id, cell: (launch) => String(launch.id) },
    { title: "kernel", style: "kernel", key: name, cell: name },
    roleColumn("duration"),
    {
      title: "verdict",
      style: "",
      key: verdict,
      cell: (launch) => [verdict(launch), launch.problem && !isSkipped(launch) && badge("error", "incomplete")],
    },
    roleColumn("recoverable", "over floor"),
    ...["compute", "memory", "occupancy"].map((role) => roleColumn(role)),
    {
      title: "warnings",
      style: "",
      key: (launch) => warningsOf(launch).length,
      cell: (launch) => warningsOf(launch).map((finding) => badge(finding.severity, finding.rule)),
    },
  ];
}

/** The sortable, filterable table of launches. */
export class LaunchTable {
  /** @param {(launch: Launch, byKey: boolean) => void} choose */
  constructor(choose) {
    this.columns = launchColumns();
    this.order = [...report.launches];
    this.chosen = 0;
    /** @type {HTMLTableRowElement[]} by id, made when first shown */
    this.rows = [];
    // A browser lays out a table as a whole, so a long one grows as it is scrolled.
    this.batch = 100;
    this.matching = this.order;
    this.body = el("tbody");
    this.headers = this.columns.map((column, index) =>
      el(
        "th",
        { class: column.style },
        button("sort", () => this.sortBy(index), column.title),
      ),
    );
    this.filter = el("input", {
      type: "search",
      placeholder: "Filter by kernel, origin or finding",
      "aria-label": "Filter launches",
    });
    this.count = el("span", { class: "dim count", "aria-live": "polite" });
    this.pane = el(
      "div",
      { class: "pane" },
      el("table", { "aria-label": "Launches" }, el("thead", {}, el("tr", {}, this.headers)), this.body),
    );
    this.node = el(
      "section",
      { class: "card launches" },
      el("div", { class: "toolbar" }, el("h2", {}, "Launches"), this.count, this.filter),
      this.pane,
    );

    this.filter.addEventListener("input", () => this.refresh());
    this.pane.addEventListener("scroll", () => {
      if (this.pane.scrollTop + 3 * this.pane.clientHeight > this.pane.scrollHeight) this.grow(this.batch);
    });
    choosableRows(this.body, (row, byKey) => choose(report.launches[this.rows.indexOf(row)], byKey));
    this.refresh();
  }

  /** @param {Launch} launch */
  rowOf(launch) {
    const cells = () =>
      this.columns.map((column) => el("td", { class: column.style, "data-title": column.title }, column.cell(launch)));
    return (this.rows[launch.id] ??= el("tr", { tabindex: -1 }, cells()));
  }

  /** @param {number} more */
  grow(more) {
    const shown = this.body.rows.length;
    this.body.append(...this.matching.slice(shown, shown + more).map((launch) => this.rowOf(launch)));
    markRows(this.body, [this.rowOf(report.launches[this.chosen])]);
  }

  refresh() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    this.matching = this.order.filter((launch) => {
      const { brief, full } = report.names[launch.name];
      const facts = [
        brief,
        full,
        isSkipped(launch) ? "skipped" : launch.verdict,
        ...launch.nvtx_ranges,
        ...(origins.get(launch.id) ?? []),
        ...launch.findings.flatMap(({ rule, title, severity }) => [rule, title, severity]),
      ];
      const text = facts.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.count.textContent = `${this.matching.length} of ${this.order.length}`;
    markRows(this.body, []);
    this.body.replaceChildren();
    this.pane.scrollTop = 0;
    this.grow(this.batch);
  }

  /** Numbers start with the largest. Missing values come last either way. @param {number} index */
  sortBy(index) {
    const { key } = this.columns[index];
    const was = this.headers[index].getAttribute("aria-sort");
    const ascending = was ? was === "descending" : typeof key(this.order[0]) === "string";
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[index].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    this.order.sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return (Number(a > b) - Number(a < b)) * (ascending ? 1 : -1);
    });
    this.refresh();
  }

  /** @param {Launch} launch */
  mark(launch) {
    this.chosen = launch.id;
    this.grow(Math.max(0, this.matching.indexOf(launch) + 2 - this.body.rows.length));
    if (this.rowOf(launch).isConnected) reveal(this.pane, this.rowOf(launch));
  }
}
