import { badge, bar, button, commandView, el, notice, programFindingView } from "../shared/dom.js";
import { launchLink } from "./address.js";

const rankedAtFirst = 20;
const figureMeanings = {
  "to save": "The time that a fix could save, over all calls",
  total: "The time of all calls",
  share: "Of the time that was ranked",
  calls: "How often it ran",
  headroom: "How many times faster it could be at its floor",
};

/** What to fix first, as a table whose rows open. */
class RankingTable {
  /** @param {RankingData} ranking */
  constructor(ranking) {
    this.ranking = ranking;
    this.mostToWin = ranking.rows.reduce((most, row) => Math.max(most, row.recoverable_ns ?? 0), 0);
    const titles = [
      el("th", {}, ranking.by),
      ...Object.entries(figureMeanings).map(([text, title]) => el("th", { class: "number", title }, text)),
      el("th", {}, "cause"),
      el("th", {}, "report"),
    ];
    const table = el("table", { "aria-label": "Ranking" }, el("thead", {}, el("tr", {}, titles)));
    const add = (/** @type {RankedRow[]} */ rows) => rows.map((row) => table.appendChild(this.group(row)));
    const rest = ranking.rows.slice(rankedAtFirst);
    const showRest = () => {
      add(rest)[0].querySelector("button")?.focus();
      more.remove();
    };
    const more = button("link more", showRest, `Show ${rest.length} more ${rest.length === 1 ? "row" : "rows"}`);
    add(ranking.rows.slice(0, rankedAtFirst));
    this.node = el("div", {}, table, rest.length > 0 && more);
  }

  /** @param {string} className @param {RankedJob} job @param {Child} name */
  line(className, job, name) {
    const toWin = job.recoverable_ns;
    const figures = job.figures.map((text, i) => [
      text === "n/a" ? el("span", { class: "missing" }, text) : text,
      i === 0 && bar(toWin ? toWin / this.mostToWin : 0),
    ]);
    return el(
      "tr",
      { class: `${className}${toWin ? " gains" : ""}${toWin === null ? " unknown" : ""}` },
      el("td", { class: "name" }, name, el("div", { class: "origin dim" }, job.origin_text)),
      Object.keys(figureMeanings).map((title, i) => el("td", { class: "number", "data-title": title }, figures[i])),
      el("td", { class: "cause" }, job.cause),
      el("td", {}, job.launch !== null && launchLink(job.launch, `launch ${job.launch}`)),
    );
  }

  /** @param {RankedRow} row */
  details(row) {
    const finding = this.ranking.findings.find(({ rule }) => rule === row.rule);
    const wide = (/** @type {Child[]} */ content) =>
      el("tr", { class: "about" }, el("td", { colspan: Object.keys(figureMeanings).length + 3 }, content));
    const commandOf = (/** @type {RankedJob} */ { command }) => command && commandView("To dive in", command);
    const jobs = row.jobs.flatMap((job) => {
      const name = [job.name !== row.name && job.name, job.shape].filter(Boolean).join(" ");
      return [this.line("job", job, el("code", {}, name)), wide([commandOf(job)])];
    });
    const ownCommand = row.jobs.every(({ command }) => command !== row.command) && commandOf(row);
    return finding || ownCommand ? [wide([finding && programFindingView(finding), ownCommand]), ...jobs] : jobs;
  }

  /** @param {RankedRow} row */
  group(row) {
    const ofKernels = row.kind === this.ranking.by;
    const toggle = () => {
      const opens = opener.getAttribute("aria-expanded") === "false";
      opener.setAttribute("aria-expanded", String(opens));
      if (opens) group.append(...this.details(row));
      else while (group.rows.length > 1) group.deleteRow(-1);
    };
    const opener = button(ofKernels ? "opener kernel" : "opener", toggle, row.name);
    opener.setAttribute("aria-expanded", "false");
    const group = el("tbody", {}, this.line("ranked", row, opener));
    return group;
  }
}

/** @param {Remedy} remedy */
function remedyView({ remedy, title, saving, place, message, advice, code }) {
  return el(
    "article",
    { class: "finding remedy" },
    el("h3", {}, title, el("code", { class: "dim" }, remedy), badge("good", saving)),
    place && el("p", { class: "origin dim" }, `at ${place}`),
    el("p", {}, `${message} ${advice}`),
    code && el("pre", {}, el("code", {}, code)),
  );
}

/** @param {RankingData} ranking */
export function rankingView(ranking) {
  const { headlines, remedies, notes, rows, findings } = ranking;
  const withoutRow = findings.filter(({ rule }) => !rows.some((row) => row.rule === rule));
  const help = "Open a row for its launch shapes or its finding, and the command that dives in. n/a was not measured.";
  return el(
    "section",
    { id: "ranking", class: "card ranking" },
    el(
      "div",
      { class: "headlines" },
      headlines.map((headline) => el("p", {}, headline)),
    ),
    remedies.map(remedyView),
    notes.map((note) => notice("info", "note", note)),
    el("p", { class: "dim help" }, rows.length > 0 ? help : "There is nothing to rank."),
    rows.length > 0 && new RankingTable(ranking).node,
    withoutRow.map(programFindingView),
  );
}
