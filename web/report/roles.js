import { el } from "../shared/dom.js";
import { stackView } from "./account.js";
import { card } from "./sections.js";

/** One bar for each role's time, by what it waits for. @param {WarpRoles} view @param {(place: AccountPlace) => void} goTo */
export function rolesCard({ roles, remark }, goTo) {
  const bars = roles.map(({ title, parts, phases }) =>
    el(
      "div",
      { class: "account" },
      el("h4", {}, title),
      parts.length > 0 && stackView(parts, goTo),
      phases && el("p", {}, phases),
    ),
  );
  return card("roles", "Warp roles", remark, bars);
}
