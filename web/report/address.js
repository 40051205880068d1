// The address says what is shown, so that Back and links work: #ranking, #launches, #launch-3, #launch-3/code-17.
import { button } from "../shared/dom.js";

/** @type {Map<string, Element | null>} what had the focus when each address was left */
const focusByAddress = new Map();
let showAddress = () => {};

/** @param {number} id @param {number} [instruction] */
export function launchAddress(id, instruction) {
  return `#launch-${id}${instruction === undefined ? "" : `/code-${instruction}`}`;
}

/** What the address asks for. `launch` is its text, which need not be any launch's id. */
export function addressed() {
  const [, launch, instruction] = /^#launch-(.*?)(?:\/code-(\d+))?$/.exec(location.hash) ?? [];
  return {
    inLaunches: launch !== undefined || location.hash === "#launches",
    launch: /** @type {string | undefined} */ (launch),
    instruction: instruction === undefined ? undefined : Number(instruction),
  };
}

/** @param {string} address @param {boolean} replaces whether it takes the place of this address in the history */
export function visit(address, replaces = false) {
  if (address !== location.hash) {
    focusByAddress.set(location.hash, document.activeElement);
    history[replaces ? "replaceState" : "pushState"]("visited", "", address);
  }
  showAddress();
}

/** Calls `show` now, and whenever the address changes. @param {() => void} show */
export function followAddress(show) {
  showAddress = show;
  // The browser itself returns to where the reader was on an address that they have visited.
  const arrive = () => {
    show();
    if (history.state !== null) return;
    history.replaceState("visited", "");
    const { launch, instruction } = addressed();
    const holder = launch !== undefined && instruction === undefined ? document.getElementById("launch") : null;
    if (holder && holder.getBoundingClientRect().top > innerHeight / 2) holder.scrollIntoView();
  };
  addEventListener("popstate", () => {
    arrive();
    const focused = focusByAddress.get(location.hash);
    if (focused instanceof HTMLButtonElement) focused.focus();
  });
  arrive();
}

/** Shows a launch, and goes there. @param {number} id @param {string} text */
export function launchLink(id, text) {
  const go = () => {
    visit(launchAddress(id));
    const holder = document.getElementById("launch");
    holder?.scrollIntoView();
    holder?.focus({ preventScroll: true });
  };
  return button("link kernel", go, text);
}
