// Elements are made only here, and strings become text nodes, so nothing from a capture is ever read as markup.

/**
 * @template {Element} T
 * @param {T} node
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} className @param {() => void} action @param {...Child} children */
export function button(className, action, ...children) {
  const node = el("button", { type: "button", class: className }, ...children);
  node.addEventListener("click", action);
  return node;
}

/**
 * A list that draws its first items, and the others on request.
 * @template T
 * @param {T[]} items @param {number} most @param {string} rest what to call the others @param {(item: T) => Child} view
 */
export function foldedList(items, most, rest, view) {
  const others = el("details", {}, el("summary", {}, `${items.length - most} ${rest}`));
  others.addEventListener("toggle", () => others.append(el("div", {}, items.slice(most).map(view))), { once: true });
  return el("div", {}, items.slice(0, most).map(view), items.length > most && others);
}

/** @param {number} share */
export function bar(share) {
  const fill = el("span");
  fill.style.width = `${100 * Math.min(1, Math.max(0, share))}%`;
  return el("span", { class: "bar", "aria-hidden": "true" }, fill);
}

/** @param {string} tone @param {string} text */
export function badge(tone, text) {
  return el("span", { class: `badge ${tone}` }, text);
}

/** @param {string} tone @param {string} label @param {string} text */
export function notice(tone, label, text) {
  return el("p", { class: "notice" }, badge(tone, label), " ", text);
}

/** A command to copy. @param {string} purpose @param {string} command */
export function commandView(purpose, command) {
  // A line would otherwise break at an option's hyphens.
  const words = command.split(/( )/).map((word) => (word.startsWith("--") ? el("span", {}, word) : word));
  return el("p", { class: "command" }, el("span", { class: "dim" }, `${purpose}: `), el("code", {}, words));
}

/** @param {ProgramFinding} finding */
export function programFindingView({ rule, title, severity, message, advice, stake }) {
  const id = el("code", { class: "dim" }, rule);
  return el(
    "article",
    { class: `finding ${severity}` },
    el("h3", {}, badge(severity, severity), title, id, badge("good", stake)),
    el("p", {}, message),
    advice && el("p", {}, el("strong", {}, "Try: "), advice),
  );
}

function themeButton() {
  const toggle = () => {
    const root = document.documentElement;
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  };
  return button("theme", toggle, "Light / dark");
}

/** It also sets the document's title. @param {RunData} run */
export function pageHeader({ header: { program, command, devices } }) {
  document.title = `warpgauge: ${program}`;
  return el(
    "header",
    {},
    el("h1", {}, "warpgauge"),
    el("p", { class: "dim" }, el("code", {}, command), devices && ` on ${devices}`),
    themeButton(),
  );
}

/** @param {RunData} run */
export function runNotices(run) {
  return [
    run.program_failure && notice("error", "the program failed", run.program_failure),
    ...run.problems.map((problem) => notice("error", "problem", problem)),
    ...run.notes.map((note) => notice("info", "note", note)),
  ];
}

/**
 * @param {string[]} titles
 * @param {Child[][]} rows
 * @param {number[]} numeric the columns to align right
 */
export function plainTable(titles, rows, numeric) {
  const align = (/** @type {number} */ i) => ({ class: numeric.includes(i) ? "number" : "" });
  const head = el(
    "tr",
    {},
    titles.map((title, i) => el("th", align(i), title)),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      row.map((cell, i) => el("td", align(i), cell)),
    ),
  );
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
}

/**
 * Scrolls the pane, and not the page, to put the row in the middle if it is out of sight.
 * @param {HTMLElement} pane @param {HTMLElement} row
 */
export function reveal(pane, row) {
  const top = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 2 * row.offsetHeight || top > pane.clientHeight - row.offsetHeight) {
    pane.scrollTop += top - pane.clientHeight / 2;
  }
}

/**
 * Lets Tab stop once in a table, and not at every row. A click or an arrow key chooses a row.
 * @param {HTMLTableSectionElement} body @param {(row: HTMLTableRowElement, byKey: boolean) => void} choose
 */
export function choosableRows(body, choose) {
  const rowOf = (/** @type {Event} */ event) => /** @type {Element} */ (event.target).closest("tr");
  body.addEventListener("click", (event) => {
    const row = rowOf(event);
    if (row?.hasAttribute("tabindex")) choose(row, false);
  });
  body.addEventListener("keydown", (event) => {
    const rows = [...body.rows].filter((row) => row.hasAttribute("tabindex"));
    const at = rows.findIndex((row) => row === event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1, Enter: at, " ": at }[event.key];
    if (at < 0 || to === undefined || !rows[to]) return;
    event.preventDefault();
    choose(rows[to], true);
    rows[to].focus();
  });
}

/**
 * Marks the rows as chosen, and lets Tab stop at the first of them.
 * @param {HTMLTableSectionElement} body @param {HTMLTableRowElement[]} rows
 */
export function markRows(body, rows) {
  for (const row of body.querySelectorAll("tr[aria-current]")) row.removeAttribute("aria-current");
  for (const row of rows) row.setAttribute("aria-current", "true");
  for (const row of body.querySelectorAll('tr[tabindex="0"]')) row.setAttribute("tabindex", "-1");
  const stop = rows.find((row) => row.parentNode === body) ?? body.querySelector("tr[tabindex]");
  stop?.setAttribute("tabindex", "0");
}
