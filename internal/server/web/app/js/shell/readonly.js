// Says above every page that the server is moving.

import { fill, h } from "../lib/dom.js";
import { note } from "../ui/states.js";

export function readOnlyNotice() {
  const element = h("div", { class: "slot" });
  /** @param {Api.Session} session */
  function update({ readOnly }) {
    // Drawing it again would have a screen reader say it again.
    if (readOnly === element.hasChildNodes()) return;
    fill(element, readOnly && note("warn", h("p", {},
      h("strong", {}, "This server is read-only while it moves to another."),
      " You can look at everything, but not change it. Links still work, except those with a click limit.",
      " New clicks will show on the new server.")));
  }
  return { element, update };
}
