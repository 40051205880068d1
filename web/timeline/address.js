// The address holds the window, the selection and the search, so that a reload or a link returns to them.

/** Browsers limit how often the address may change. */
const pauseBeforeSaving = 150;

/** @param {import("./chart.js").TimelineChart} chart @param {string} query */
function addressOf({ shown, selected, rows }, query) {
  const fields = new URLSearchParams();
  if (shown.length < shown.whole) fields.set("ns", `${Math.round(shown.from)}-${Math.round(shown.to)}`);
  if (selected) fields.set("event", `${rows.indexOf(selected.row)}-${selected.index}`);
  if (query) fields.set("search", query);
  return `#${fields}`;
}

/**
 * Shows what the address names, now and whenever the reader changes it. Returns the function to call after the view has changed.
 * @param {import("./chart.js").TimelineChart} chart @param {HTMLInputElement} search
 */
export function followAddress(chart, search) {
  let timer = 0;
  const restore = () => {
    clearTimeout(timer);
    const fields = new URLSearchParams(location.hash.slice(1));
    const pair = (/** @type {string} */ name) =>
      fields
        .get(name)
        ?.match(/^(\d+)-(\d+)$/)
        ?.slice(1)
        .map(Number);
    const [from, to] = pair("ns") ?? [0, Infinity];
    const [row, index] = pair("event") ?? [-1, 0];
    chart.search((search.value = fields.get("search") ?? ""));
    chart.select(index < (chart.rows[row]?.spans.count ?? 0) ? { row: chart.rows[row], index } : undefined);
    chart.shown.place(from, 0, to - from);
  };
  addEventListener("hashchange", restore);
  restore();
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const address = addressOf(chart, search.value);
      if (address !== (location.hash || "#")) history.replaceState(null, "", address);
    }, pauseBeforeSaving);
  };
}
