import { el } from "../shared/dom.js";
import { timeline, timesOf } from "./data.js";
import { Painter } from "./painter.js";
import { Matches } from "./search.js";
import { TimeWindow } from "./window.js";

const groupTitles = {
  gpu: "GPU: what ran on each stream",
  counters: "Counters: 0 to 100% of peak, for the whole GPU",
  idle: "Gaps, and the places of findings",
  host: "Host: what each thread did",
};
const reachOfPointer = 4;

/** The rows below a time axis, with what is shown, selected and searched for. */
export class TimelineChart {
  /** @param {Row[]} rows @param {() => void} drawn called after each frame */
  constructor(rows, drawn) {
    this.rows = rows;
    this.drawn = drawn;
    this.shown = new TimeWindow(timeline.span_ns, () => this.redraw());
    this.painter = new Painter(this.shown);
    /** @type {Item | undefined} */
    this.selected = undefined;
    /** @type {Matches | undefined} */
    this.matches = undefined;
    this.frame = 0;

    this.axis = el("canvas");
    this.canvases = rows.map(() => el("canvas", { width: 0, height: 0 }));
    const lines = rows.flatMap(({ group, title, series }, i) => [
      group !== rows[i - 1]?.group && el("h3", {}, groupTitles[group]),
      el(
        "div",
        { class: series ? "row track" : "row lane" },
        el("span", { title: series?.doc ?? title }, title),
        this.canvases[i],
      ),
    ]);
    this.node = el(
      "div",
      { class: "rows", tabindex: 0, role: "application", "aria-label": "Timeline", "aria-describedby": "keys" },
      el("div", { class: "row axis" }, el("span", {}, "time"), this.axis),
      lines,
    );
  }

  /** Call it once the chart is in the document. */
  start() {
    const recolour = () => {
      this.painter.readColours();
      this.redraw();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour);
    new MutationObserver(recolour).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    new ResizeObserver(() => this.redraw()).observe(this.node);
    this.node.addEventListener("scroll", () => this.redraw());
    recolour();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
      this.drawn();
    });
  }

  draw() {
    const { painter, selected } = this;
    const sight = this.node.getBoundingClientRect();
    const boxes = this.canvases.map((canvas) => canvas.getBoundingClientRect());
    painter.measure(this.axis.clientWidth);
    painter.drawAxis(this.axis, this.axis.clientHeight);
    this.rows.forEach((row, i) => {
      const { top, bottom, height } = boxes[i];
      if (bottom < sight.top || top > sight.bottom) {
        // Frees its pixels, since there can be thousands of rows.
        if (this.canvases[i].width > 0) this.canvases[i].width = 0;
        return;
      }
      const pen = painter.cleared(this.canvases[i], height);
      if (row.lost) painter.hatch(pen, row.lost, height);
      if (row.series) painter.drawTrack(pen, row, height);
      else painter.drawLane(pen, row, height, row.group === "counters" ? undefined : this.matches?.before.get(row));
      if (selected) painter.drawSelection(pen, timesOf(selected), height, selected.row === row);
    });
  }

  /** @param {MouseEvent} event */
  timeUnder(event) {
    return this.painter.timeAt(event.clientX - this.axis.getBoundingClientRect().left);
  }

  /** @param {MouseEvent} event @returns {Item | undefined} */
  itemUnder(event) {
    const target = document.elementFromPoint(event.clientX, event.clientY);
    const row = this.rows[this.canvases.findIndex((canvas) => canvas === target)];
    if (!row?.spans.count) return undefined;
    const time = this.timeUnder(event);
    const index = row.spans.nearest(time);
    const isNear = row.spans.distance(index, time) <= (reachOfPointer * this.shown.length) / this.painter.width;
    return isNear ? { row, index } : undefined;
  }

  /** @param {Item | undefined} item */
  select(item) {
    this.selected = item;
    this.redraw();
    if (!item) return;
    const [start, end] = timesOf(item);
    this.shown.reveal(start, end);
    const box = this.canvases[this.rows.indexOf(item.row)].getBoundingClientRect();
    const [top, bottom] = [this.axis.getBoundingClientRect().bottom, this.node.getBoundingClientRect().bottom];
    this.node.scrollTop += Math.min(0, box.top - top) + Math.max(0, box.bottom - bottom);
  }

  /** The middle of the selection's visible part, or else of the window. */
  pivot() {
    const { from, to } = this.shown;
    const [start, end] = this.selected ? timesOf(this.selected) : [from, to];
    return end < from || start > to ? (from + to) / 2 : (Math.max(start, from) + Math.min(end, to)) / 2;
  }

  /** Without a selection, it takes the first event in sight. @param {number} events @param {number} rows */
  step(events, rows) {
    const filled = this.rows.filter(({ spans }) => spans.count > 0);
    const { selected } = this;
    if (!selected) return this.select({ row: filled[0], index: filled[0].spans.nearest(this.shown.from) });
    const row = filled[filled.indexOf(selected.row) + rows] ?? selected.row;
    const index = row === selected.row ? selected.index + events : row.spans.nearest(this.pivot());
    this.select({ row, index: Math.min(row.spans.count - 1, Math.max(0, index)) });
  }

  fitSelection() {
    if (!this.selected) return;
    const [start, end] = timesOf(this.selected);
    this.shown.fit(start, end);
  }

  /** Selects the item, zooms to it with its neighbours in sight, and scrolls the chart into view. @param {Item} item */
  show(item) {
    const [start, end] = timesOf(item);
    this.shown.fit(2 * start - end, 2 * end - start);
    this.select(item);
    this.node.scrollIntoView({ block: "nearest" });
    this.node.focus({ preventScroll: true });
  }

  /** @param {string} query */
  search(query) {
    this.matches = query.trim() ? new Matches(this.rows, query) : undefined;
    this.redraw();
  }

  /** @param {1 | -1} direction */
  selectMatch(direction) {
    const match = this.matches?.next(this.selected, direction);
    if (match) this.select(match);
  }
}
