import { svg } from "./dom.js";

/** A pair of axes, and lines in their units. */
export class Chart {
  /** @param {string} description @param {Point} size @param {Axis} x @param {Axis} y @param {number} left margin */
  constructor(description, [width, height], x, y, left = 44) {
    const [right, top, bottom] = [width - 14, 22, height - 36];
    const scale = (/** @type {Axis} */ axis, /** @type {number} */ from, /** @type {number} */ to) => {
      const warp = axis.log ? Math.log : Number;
      return (/** @type {number} */ value) =>
        from + ((to - from) * (warp(value) - warp(axis.low))) / (warp(axis.high) - warp(axis.low));
    };
    this.x = scale(x, left, right);
    this.y = scale(y, bottom, top);
    this.node = svg(
      "svg",
      { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": description },
      x.ticks.flatMap((tick) => [
        svg("line", { class: "grid", x1: this.x(tick), x2: this.x(tick), y1: top, y2: bottom }),
        svg("text", { x: this.x(tick), y: bottom + 15, class: "middle" }, x.text(tick)),
      ]),
      y.ticks.flatMap((tick) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: this.y(tick), y2: this.y(tick) }),
        svg("text", { x: left - 6, y: this.y(tick) + 4, class: "end" }, y.text(tick)),
      ]),
      svg("text", { x: (left + right) / 2, y: height - 4, class: "middle" }, x.title),
      svg("text", { x: 4, y: 11 }, y.title),
    );
  }

  /** @param {string} className @param {Point[]} points */
  line(className, points) {
    const path = points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ");
    this.node.append(svg("polyline", { class: `line ${className}`, points: path }));
  }
}
