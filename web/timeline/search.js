import { timeline, timesOf } from "./data.js";
import { firstAbove } from "./spans.js";

/** An event's name, and those details that name things: a kernel's full name, its origin, and the host's activity. @param {Subject} subject */
function searchedText({ name, details }) {
  const names = details.filter(([label]) => ["Kernel", "From", "The host"].includes(label)).map(([, text]) => text);
  return [name, ...names].join(" ").toLowerCase();
}

/** The events whose names hold every word, in the order of their starts, and of their rows where those are equal. */
export class Matches {
  /** @param {Row[]} rows @param {string} query */
  constructor(rows, query) {
    const words = query.toLowerCase().split(/\s+/);
    const hits = Uint8Array.from(timeline.subjects.map(searchedText), (text) =>
      Number(words.every((word) => text.includes(word))),
    );
    this.rows = rows;
    /** @type {Map<Row, Uint32Array>} how many of a lane's events match, before each and in all */
    this.before = new Map();
    this.count = 0;
    for (const row of rows) {
      if (!row.lane) continue;
      const { subject } = row.lane;
      const before = new Uint32Array(subject.length + 1);
      for (let i = 0; i < subject.length; ++i) before[i + 1] = before[i] + hits[subject[i]];
      this.before.set(row, before);
      this.count += before[subject.length];
    }
  }

  /** How many of the row's events come before the item. @param {Row} row @param {Item} item */
  earlier(row, item) {
    if (row === item.row) return item.index;
    const [start] = timesOf(item);
    return row.spans.firstStartingAfter(this.rows.indexOf(row) < this.rows.indexOf(item.row) ? start : start - 1);
  }

  /** The item's position among the matches, from 1; undefined if it is none. @param {Item} item */
  numberOf(item) {
    const own = this.before.get(item.row);
    if (!own || own[item.index + 1] === own[item.index]) return undefined;
    return [...this.before].reduce((sum, [row, before]) => sum + before[this.earlier(row, item)], 1);
  }

  /**
   * The match after or before an item. Without an item, or past the end, it starts over.
   * @param {Item | undefined} item @param {1 | -1} direction
   * @returns {Item | undefined}
   */
  next(item, direction) {
    const candidates = [...this.before].flatMap(([row, before]) => {
      const all = before[row.spans.count];
      const skipped = Number(direction > 0 && row === item?.row);
      const passed = item ? before[this.earlier(row, item) + skipped] : direction > 0 ? 0 : all;
      const wanted = direction > 0 ? passed : passed - 1;
      return wanted >= 0 && wanted < all ? [{ row, index: firstAbove(before, wanted) - 1 }] : [];
    });
    candidates.sort((a, b) => timesOf(a)[0] - timesOf(b)[0]);
    return candidates.at(direction > 0 ? 0 : -1) ?? (item && this.next(undefined, direction));
  }
}
