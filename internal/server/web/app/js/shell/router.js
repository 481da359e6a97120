// Draws the page that the address names, and follows the app's links without a reload.

import { can } from "../api/session.js";
import { inWorkspace, workspaceInAddress } from "../api/workspace.js";
import { fill, focusOn, h } from "../lib/dom.js";
import { busyPage, go } from "../lib/navigation.js";
import { button } from "../ui/buttons.js";
import { confirmed } from "../ui/dialog.js";
import { failure, notAllowed, notFound, note, skeleton } from "../ui/states.js";
import { appLinkOf, keepWorkspaceNamed, nameInAddress, workspaceOf } from "./addresses.js";
import { readOnlyNotice } from "./readonly.js";
import { routes } from "./routes.js";

/**
 * @param {Api.Session} session
 * @param {{main: HTMLElement, arrived: () => void}} view
 * @param {AbortSignal} until
 * @param {string} [firstNotice] stands above the first page
 */
export function startRouter(session, { main, arrived }, until, firstNotice) {
  const { workspace } = session;
  const notices = h("div", { class: "slot" });
  const readOnly = readOnlyNotice();
  readOnly.update(session);
  let visit = new AbortController();

  /** @param {string} [notice] */
  async function show(notice) {
    // Back can lead to an address of whoever was signed in before.
    if (![workspace, ""].includes(workspaceInAddress())) return location.reload();
    nameInAddress(workspace);
    visit.abort();
    visit = new AbortController();
    const { signal } = visit;
    for (const dialog of document.querySelectorAll("dialog")) if (dialog.getAttribute("closedby") !== "none") dialog.close();
    arrived();
    fill(notices, notice && note("info", notice));
    fill(main, readOnly.element, notices, skeleton());
    const page = await draw(session, signal).catch((error) => failure(error, () => show(), "h1"));
    if (signal.aborted) return;
    fill(main, readOnly.element, notices, page);
    const heading = main.querySelector("h1");
    document.title = `${heading?.textContent} · Ringlet`;
    /** @type {HTMLElement | null} */
    const first = main.querySelector("[data-first]");
    if (first) first.focus();
    else focusOn(heading);
    scrollTo(0, 0);
  }

  /**
   * Draws later pages for a newer session. This one stays, with what was typed, unless the reader may no longer see it.
   * @param {Api.Session} now
   * @param {string | false} change says how the reader's access has changed, if it has
   */
  function update(now, change) {
    session = now;
    if (!change) return;
    const needs = addressed().route?.needs;
    if (needs && !can(now, needs)) return show(change);
    const text = `${change} This page is from before, and keeps what you have typed.`;
    fill(notices, note("warn", h("p", {}, text), button("Reload the page", () => show())));
  }

  /**
   * Back and Forward cannot be refused, so a busy page takes its address back while the reader is asked.
   * @param {PopStateEvent} event
   */
  async function addressChanged(event) {
    const busy = busyPage();
    if (!busy || !event.isTrusted) return show();
    history.pushState(null, "", busy);
    if (!(await askToLeave())) return;
    visit.abort();
    history.back();
  }

  function retryFailures() {
    for (const failed of main.querySelectorAll(".failure")) failed.querySelector("button")?.click();
  }

  until.addEventListener("abort", () => visit.abort());
  keepWorkspaceNamed(workspace, until);
  addEventListener("popstate", addressChanged, { signal: until });
  addEventListener("click", (event) => follow(event, workspace), { signal: until });
  addEventListener("beforeunload", warnOfLoss, { signal: until });
  show(firstNotice);
  return { update, retryFailures, noteReadOnly: readOnly.update };
}

/**
 * Has the browser ask before it drops running work, or a key that is shown only once.
 * @param {Event} event
 */
function warnOfLoss(event) {
  if (busyPage() || document.querySelector(".secret")) event.preventDefault();
}

function askToLeave() {
  const text = "Work on this page is still running, and leaving stops it. What is done stays done, and it is safe to run again.";
  return confirmed({ title: "Leave this page?", text, action: "Stop and leave" });
}

/** The route that the address names, and the segments that are its parameters. */
function addressed() {
  const [section, ...segments] = location.pathname.slice("/-/".length).replace(/\/$/, "").split("/");
  return { route: routes.find(({ path }) => path === section + "/*".repeat(segments.length)), segments };
}

/** @type {(session: Api.Session, signal: AbortSignal) => Promise<Child>} */
async function draw(session, signal) {
  const { route, segments } = addressed();
  if (!route) return notFound();
  let params;
  try {
    params = segments.map(decodeURIComponent);
  } catch {
    return notFound(); // A malformed escape names no page.
  }
  if (route.needs && !can(session, route.needs)) return notAllowed(route.needs);

  const query = new URLSearchParams(location.search);
  // withQuery moves a code or tag with a slash to ?name=, and leaves "-" in its place.
  if (params[0] === "-") params[0] = query.get("name") || "-";
  return route.page({ session, params, query, signal });
}

/**
 * A link to another workspace is left to the browser, which loads the app afresh.
 * @type {(event: MouseEvent, workspace: string) => Promise<void>}
 */
async function follow(event, workspace) {
  const anchor = appLinkOf(event);
  const newTab = event.button !== 0 || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!anchor || event.defaultPrevented || newTab || (workspaceOf(anchor) ?? workspace) !== workspace) return;
  event.preventDefault();
  if (busyPage() && !(await askToLeave())) return;
  const address = inWorkspace(workspace, anchor.href);
  go(address, address === inWorkspace(workspace, location.href) ? "replaceState" : "pushState");
}
