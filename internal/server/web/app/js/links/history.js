// A link's history: who changed what, from what, and when.

import { linkHistory } from "../api/links.js";
import { focusOn, h, refill } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { jobAddress } from "../lib/urls.js";
import { actions, button } from "../ui/buttons.js";
import { hint, sectionHeader } from "../ui/layout.js";
import { toastFailure } from "../ui/toast.js";
import { changedFields, destinationOf, differences, reverted, touchPassword, whenAndWho } from "./changes.js";

/** @type {Record<Api.Change["action"], string>} */
const VERBS = {
  "link.created": "Created",
  "link.updated": "Edited",
  "link.deleted": "Deleted",
  "link.restored": "Restored",
  "link.reverted": "Reverted",
  "link.moved": "Moved",
  "link.erased": "Erased",
};

/**
 * @typedef {object} Reverter
 * @property {Api.Link} link as it is now
 * @property {(changes: Api.Change[], change: Api.Change, before: Api.Content) => unknown} revert
 */

/**
 * @param {Api.LinkName} name
 * @param {Api.History} first the newest page
 * @param {AbortSignal} signal
 * @param {Reverter} [reverter] absent if the reader cannot revert
 */
export function historySection(name, first, signal, reverter) {
  let { changes, next } = first;
  const body = h("div", { class: "card flush" });

  async function showOlder() {
    if (!next || body.ariaBusy) return;
    body.ariaBusy = "true";
    try {
      const page = await linkHistory(name, signal, next);
      const shown = changes.length;
      changes = [...changes, ...page.changes];
      next = page.next;
      draw();
      focusOn(body.querySelectorAll("li")[shown] ?? body);
    } catch (error) {
      if (!signal.aborted) toastFailure(error);
    }
    body.ariaBusy = null;
  }

  /** @param {Api.Change} change */
  function revertButton(change) {
    const { action, before, at } = change;
    if (!reverter || !before || !["link.updated", "link.reverted"].includes(action)) return undefined;
    const otherPassword = before.hasPassword && touchPassword(changes.slice(0, changes.indexOf(change) + 1));
    const wouldChange = otherPassword || changedFields(reverter.link, reverted(reverter.link, before)).length > 0;
    const look = /** @type {const} */ ({ icon: "undo", kind: "quiet" });
    const control = button("Revert", () => reverter.revert(changes, change, before), look);
    control.title = `Revert the change of ${dateTime(at)}`;
    return wouldChange && control;
  }

  /** @param {Api.Change} change */
  function entry(change) {
    const { action, at, actor, job, before, after } = change;
    const inJob = job && [", ", h("a", { href: jobAddress(job) }, "in a job")];
    const only = before ?? after;
    return h("li", {},
      h("div", { class: "change-header" },
        h("p", {}, h("strong", {}, VERBS[action]), " ", whenAndWho(at, actor), inJob),
        revertButton(change)),
      before && after ? differences(before, after, touchPassword([change]) && "Changed") : only && destinationOf(only));
  }

  const draw = () => refill(body,
    changes.length ? h("ol", { class: "history" }, changes.map(entry)) : h("div", { class: "card-footer" }, hint("Nothing is recorded.")),
    next && h("div", { class: "card-footer" }, actions(button("Show older changes", showOlder))));
  draw();
  return h("section", { class: "stack" }, sectionHeader("History"), body);
}
