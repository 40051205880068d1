import { el } from "../shared/dom.js";
import { timeline } from "./data.js";
import { instantText } from "./format.js";

const kernelShades = 4;
const narrowestBox = 2;
const narrowestLabel = 28;
const unmatchedOpacity = 0.18;

/** Draws rows and the axis, each on a canvas of its own, in the colours of the style sheet. */
export class Painter {
  /** @param {import("./window.js").TimeWindow} shown */
  constructor(shown) {
    this.shown = shown;
    this.width = 1;
    /** @type {Record<string, string>} */
    this.colours = {};
    /** @type {string[]} by subject */
    this.fills = [];
    /** @type {number[]} */
    this.ticks = [];
    this.tickStep = 1;
  }

  /** Reads the style sheet's colours through an element, because a canvas cannot resolve light-dark(). */
  readColours() {
    const probe = document.body.appendChild(el("span"));
    const shades = Array.from({ length: kernelShades }, (_, shade) => `kernel-${shade}`);
    const kinds = ["copy", "memset", "call", "range", "lost", "gap", "finding", "counter", "sampled"];
    for (const name of ["card", "text", "dim", "rule", ...kinds, ...shades]) {
      probe.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(probe).color;
    }
    probe.remove();
    this.fills = timeline.subjects.map(
      ({ kind, shade = 0 }) => this.colours[kind === "kernel" ? shades[shade % kernelShades] : kind],
    );
  }

  /** Call it before each frame. @param {number} width of the canvases */
  measure(width) {
    const { from, to, length } = this.shown;
    this.width = Math.max(1, width);
    const room = 30 + 7 * instantText(to, length / 10).length;
    const least = Math.max(1, (room * length) / this.width);
    const decade = 10 ** Math.floor(Math.log10(least));
    this.tickStep = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    this.ticks = [];
    for (let i = Math.ceil(from / this.tickStep); i * this.tickStep <= to; ++i) this.ticks.push(i * this.tickStep);
  }

  /** A time's position, clamped to just outside the canvas, which fails on huge coordinates. @param {number} time */
  x(time) {
    return Math.min(this.width + 4, Math.max(-4, ((time - this.shown.from) / this.shown.length) * this.width));
  }

  /** @param {number} x */
  timeAt(x) {
    return this.shown.timeAt(x / this.width);
  }

  /** @param {HTMLCanvasElement} canvas @param {number} height */
  cleared(canvas, height) {
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillStyle = this.colours.rule;
    for (const tick of this.ticks) pen.fillRect(Math.floor(this.x(tick)), 0, 1, height);
    return pen;
  }

  /** @param {HTMLCanvasElement} canvas @param {number} height */
  drawAxis(canvas, height) {
    const pen = this.cleared(canvas, height);
    pen.fillStyle = this.colours.dim;
    for (const tick of this.ticks) {
      const [text, left] = [instantText(tick, this.tickStep, this.shown.to), this.x(tick) + 4];
      if (left + pen.measureText(text).width <= this.width) pen.fillText(text, left, height / 2);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {Row} row @param {number} height
   * @param {Uint32Array | undefined} matchesBefore during a search, how many matches come before each event
   */
  drawLane(pen, { spans, lane }, height, matchesBefore) {
    const subjects = lane?.subject ?? [];
    const opacity = (/** @type {number} */ first, /** @type {number} */ end) =>
      !matchesBefore || matchesBefore[end] > matchesBefore[first] ? 1 : unmatchedOpacity;
    const isNarrow = (/** @type {number} */ i) =>
      spans.ends[i] - spans.starts[i] < (narrowestBox * this.shown.length) / this.width;
    let index = spans.firstEndingAfter(this.shown.from - 1);
    while (index < spans.count && spans.starts[index] <= this.shown.to) {
      const left = this.x(spans.starts[index]);
      pen.fillStyle = this.fills[subjects[index]];
      if (!isNarrow(index)) {
        pen.globalAlpha = opacity(index, index + 1);
        this.drawBox(pen, timeline.subjects[subjects[index]].name, left, this.x(spans.ends[index]), height);
        ++index;
        continue;
      }
      // The events of one pixel become one stroke, which is paler where they leave gaps.
      const column = Math.min(Math.floor(left), this.width - 1);
      const [from, to] = [this.timeAt(column), this.timeAt(column + 1)];
      let end = Math.max(index + 1, spans.firstStartingAfter(to));
      if (!isNarrow(end - 1)) --end;
      const busy = matchesBefore ? 1 : Math.min(1, spans.within(from, to).time / (to - from));
      pen.globalAlpha = opacity(index, end) * (0.45 + 0.55 * busy);
      pen.fillRect(column, 2, 1, height - 4);
      index = end;
    }
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen @param {string} name @param {number} left @param {number} right @param {number} height */
  drawBox(pen, name, left, right, height) {
    const width = right - left;
    pen.fillRect(left, 2, width > 4 ? width - 1 : width, height - 4);
    if (width < narrowestLabel) return;
    const start = Math.max(0, left) + 4;
    const room = right - start - 4;
    const needed = pen.measureText(name).width;
    const text = needed <= room ? name : `${name.slice(0, Math.max(1, (name.length * room) / needed - 2))}…`;
    pen.fillStyle = pen.globalAlpha < 1 ? this.colours.dim : this.colours.card;
    pen.globalAlpha = 1;
    pen.fillText(text, start, height / 2 + 1, room);
  }

  /** Each pixel shows its mean. Sampled time is tinted, to tell a value of zero from no samples. @param {CanvasRenderingContext2D} pen @param {Row} row @param {number} height */
  drawTrack(pen, { spans }, height) {
    const full = height - 5;
    for (let x = 0; x < this.width; ++x) {
      const { time, area } = spans.within(this.timeAt(x), this.timeAt(x + 1));
      if (time <= 0) continue;
      const filled = 1 + full * Math.min(1, area / time / 1000);
      pen.fillStyle = this.colours.sampled;
      pen.fillRect(x, 2, 1, height - 4);
      pen.fillStyle = this.colours.counter;
      pen.fillRect(x, height - 2 - filled, 1, filled);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Row} lost @param {number} height */
  hatch(pen, { spans }, height) {
    pen.save();
    pen.beginPath();
    for (let x = 0; x < this.width; ++x) {
      if (spans.within(this.timeAt(x), this.timeAt(x + 1)).time > 0) pen.rect(x, 2, 1, height - 4);
    }
    pen.clip();
    pen.beginPath();
    for (let x = -height; x < this.width; x += 9) {
      pen.moveTo(x, height);
      pen.lineTo(x + height, 0);
    }
    pen.globalAlpha = 0.5;
    pen.strokeStyle = this.colours.lost;
    pen.stroke();
    pen.restore();
  }

  /** Marks the selection's edges in every row, and frames it in its own. @param {CanvasRenderingContext2D} pen @param {number[]} times @param {number} height @param {boolean} own */
  drawSelection(pen, [start, end], height, own) {
    const [left, width] = [this.x(start), Math.max(1, this.x(end) - this.x(start))];
    pen.fillStyle = pen.strokeStyle = this.colours.text;
    pen.lineWidth = 2;
    if (own) pen.strokeRect(left - 1, 1, width + 1, height - 2);
    pen.globalAlpha = 0.5;
    if (!own) for (const x of [left, left + width - 1]) pen.fillRect(Math.round(x), 0, 1, height);
  }
}
