// One link: what it is, what can be done to it, its clicks and its history.

import { linkStats } from "../api/links.js";
import { can } from "../api/session.js";
import { fill, h, refill } from "../lib/dom.js";
import { millis } from "../lib/format.js";
import { go, previousPage } from "../lib/navigation.js";
import { linkPage, shortName } from "../lib/urls.js";
import { routingCard } from "../rules/overview.js";
import { trialDialog } from "../rules/trial.js";
import { statsPanel } from "../stats/panel.js";
import { button } from "../ui/buttons.js";
import { backLink, pageHeader } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { toast, toastFailure } from "../ui/toast.js";
import { deletedLink, departedLink, linkElsewhere, missingLink, replacedLink } from "./absent.js";
import { deleteDialog, disableDialog, enable, moveDialog, raiseLimitDialog, revertDialog } from "./actions.js";
import { editDialog } from "./edit.js";
import { historySection } from "./history.js";
import { etagOf, undelete } from "./restore.js";
import { summary } from "./summary.js";
import { watchLink } from "./watch.js";

/** @typedef {import("./watch.js").LinkState} LinkState */

/** @param {Visit} visit */
export async function detailPage(visit) {
  const { session, params, query, signal } = visit;
  const name = { code: params[0], domain: query.get("domain") ?? "" };
  const list = previousPage("/-/links");
  const writable = can(session, "write");
  const top = h("div", { class: "page-part" });
  const clicks = clicksPart(visit, name);
  const past = h("div", { class: "slot" });
  /** @type {Api.Rule[]} */
  let rules = [];
  const tryIt = trialDialog(() => ({ link: name, rules }));

  /**
   * Waits for an action, and shows the link as it then is. One that failed may have failed because the page was out of date.
   * @param {Promise<unknown>} action resolves to something true if it was done
   * @param {string} message
   * @param {string} control the button to focus if it was
   */
  async function after(action, message, control) {
    const done = await action.catch((error) => error === signal.reason ? undefined : toastFailure(error));
    await refresh();
    if (!done) return;
    const buttons = /** @type {HTMLElement[]} */ ([...top.querySelectorAll(".button")]);
    buttons.find((each) => each.textContent?.startsWith(control))?.focus();
    toast(message);
  }

  /** @type {(link: Api.Link, changes: Api.Change[]) => Promise<void>} */
  async function remove(link, changes) {
    const deleted = await deleteDialog(link, changes, session);
    if (!deleted) return refresh();
    if (!signal.aborted) go(list, "replaceState");
    const undoable = deleted.etag && millis(session.deletedFor);
    toast("Link deleted", "good", undoable ? button("Undo", () => undoDelete(link, deleted.etag)) : undefined);
  }

  /** @type {(link: Api.Link, changes: Api.Change[]) => Child} */
  const controls = (link, changes) => writable && [
    button("Edit", () => after(editDialog(link, changes, session), "Changes saved", "Edit"), { icon: "edit" }),
    link.disabled
      ? button("Enable", () => after(enable(link), "Link enabled", "Disable"), { icon: "power" })
      : button("Disable", () => after(disableDialog(link, changes, session), "Link disabled", "Enable"), { icon: "power" }),
    session.operator && button("Move", () => after(moveDialog(link, session, signal), "Link moved", "Open it"), { icon: "move" }),
    button("Delete", () => remove(link, changes), { icon: "trash", kind: "quiet danger" }),
  ];

  /** @type {(link: Api.Link, changes: Api.Change[]) => Child} */
  function rulesButton(link, changes) {
    const edit = () => after(editDialog(link, changes, session, { atRules: true }), "Changes saved", "Edit");
    return button("Edit rules and split", edit, { icon: "edit", kind: "quiet" });
  }

  /** @type {(link: Api.Link) => Child} */
  function usedUpNote(link) {
    if (!link.maxClicks || (link.clicksUsed ?? 0) < link.maxClicks) return undefined;
    return note("warn",
      h("p", {}, `This link’s clicks are used up${link.state === "fallback" ? ", so it leads to its destination after expiry" : ""}.`),
      writable && button("Raise the limit", () => after(raiseLimitDialog(link), "Limit raised", "Edit")));
  }

  /** @type {(state: LinkState) => Child} */
  function head(state) {
    const changes = state.history?.changes ?? [];
    switch (state.kind) {
      case "live":
        return [
          pageHeader(state.link.title || shortName(state.link), null,
            button("Try it as…", tryIt, { icon: "person" }), controls(state.link, changes)),
          usedUpNote(state.link),
          summary(state.link, Boolean(state.stale)),
          routingCard(state.link, writable && rulesButton(state.link, changes)),
        ];
      case "deleted": {
        const deletion = ["link.deleted", "link.erased"].includes(changes[0]?.action) ? changes[0] : undefined;
        const restore = () => after(undelete(name, etagOf(changes[0])), "Link restored", "Edit");
        return deletedLink(name, deletion, session, writable && restore);
      }
      case "elsewhere":
        return linkElsewhere(name, state.workspace);
      case "replaced":
        return replacedLink(name);
      case "left":
        return departedLink();
      default:
        return missingLink();
    }
  }

  /** @type {(state: LinkState) => Child} */
  function history(state) {
    if (!state.history) return state.kind === "live" && note("warn", "This link’s history could not be loaded just now.");
    if (state.kind !== "live" || !writable) return historySection(name, state.history, signal);
    const { link } = state;
    return historySection(name, state.history, signal, {
      link,
      revert: (changes, change, before) => after(revertDialog(link, changes, session, change, before), "Change reverted", "Edit"),
    });
  }

  /** What the history was last drawn from. A new click must not close the older changes that the reader has opened. */
  let drawnHistory = "";
  const refresh = await watchLink(name, signal, (state) => {
    if (state.kind === "live") rules = state.link.rules ?? [];
    refill(top, state.stale && note("warn", "This link could not be refreshed. This is how it last looked."), head(state));
    clicks.show(state.kind === "live");
    const basis = JSON.stringify([state.kind, state.kind === "live" && state.link.etag, state.history]);
    if (basis !== drawnHistory) refill(past, history(state));
    drawnHistory = basis;
    document.title = `${top.querySelector("h1")?.textContent} · ${session.workspace} · Ringlet`;
  });
  return [backLink("Links", list), top, clicks.element, past];
}

/**
 * The link's clicks, which are asked for only while it exists.
 * @type {(visit: Visit, name: Api.LinkName) => {element: HTMLElement, show: (shown: boolean) => void}}
 */
function clicksPart(visit, name) {
  const element = h("div", { class: "slot" });
  let panel = new AbortController();

  /** @param {boolean} shown */
  function show(shown) {
    if (shown === element.hasChildNodes()) return;
    panel.abort();
    panel = new AbortController();
    const signal = AbortSignal.any([visit.signal, panel.signal]);
    fill(element, shown && statsPanel({ ...visit, signal }, (range) => linkStats(name, range, signal)));
  }

  return { element, show };
}

/** @type {(name: Api.LinkName, etag: string) => Promise<void>} */
async function undoDelete(name, etag) {
  try {
    go(linkPage(await undelete(name, etag)));
    toast("Link restored");
  } catch (error) {
    toastFailure(error);
  }
}
