// Keys, and what each has used.

import { getUsage, listKeys, listWorkspaces, revokeKey } from "../api/admin.js";
import { retry } from "../api/http.js";
import { fill, h } from "../lib/dom.js";
import { count, date, dateTime, number, timeFormat } from "../lib/format.js";
import { actions, button } from "../ui/buttons.js";
import { confirmed } from "../ui/dialog.js";
import { select } from "../ui/form.js";
import { badge, hint, pageHeader, table } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { toastFailure } from "../ui/toast.js";
import { quotaMeter, scopeBadges } from "./allowance.js";
import { editKeyDialog, newKeyDialog } from "./keyforms.js";

const STATES = ["active", "expired", "revoked"];
const SOON_MS = 14 * 86_400_000;

/** @param {Visit} visit */
export function keysPage({ session, signal }) {
  const month = monthSelect();
  const usageOf = usageCells(month, signal);
  /** @type {Api.Key[]} */
  let shown = [];
  const list = loaded(signal, () => listKeys(signal), draw);
  month.addEventListener("change", list.reload);

  /** When the key that is signed in expires. It can give no key a longer life. */
  const ownExpiry = () => shown.find(({ id }) => id === session.keyId)?.expiresAt;

  /**
   * The ID, for a key whose name another has too.
   * @param {Api.Key} key
   */
  const apart = (key) => (shown.some(({ id, name }) => name === key.name && id !== key.id) ? ` (${key.id})` : "");

  async function add() {
    const workspaces = session.operator ? await listWorkspaces(session, signal) : [];
    if (await newKeyDialog(session.workspace, workspaces, ownExpiry())) await list.reload();
  }

  /** @type {(key: Api.Key) => Promise<void>} */
  const edit = (key) => list.reloadAfter(editKeyDialog(`Edit “${key.name}”${apart(key)}`, key, ownExpiry()), "Changes saved");

  /** @type {(key: Api.Key) => Promise<void>} */
  function revoke(key) {
    const whose = key.id === session.keyId
      ? "You are signed in with it, so you will be signed out."
      : "Programs that use it stop working, and whoever signed in with it is signed out.";
    const effect = isForEdge(key) ? "The edges that use it stop serving links within seconds." : `${whose} Its links stay.`;
    const text = `${effect} This cannot be undone.`;
    const title = `Revoke “${key.name}”${apart(key)}?`;
    return list.reloadAfter(confirmed({ title, text, action: "Revoke key", submit: () => revokeKey(key.id) }), "Key revoked");
  }

  /** @param {Api.Keys} answer */
  function draw({ keys }) {
    shown = keys;
    if (!keys.length) {
      const text = "Give each program a key of its own, so that you can limit or revoke it alone.";
      return empty({ icon: "key", title: "No keys yet", text });
    }
    const newest = keys.toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
    return table("Keys", [
      { label: "Key", kind: "lead", cell: nameCell },
      { label: "Access", cell: (key) => h("div", {}, session.operator && h("p", {}, isForEdge(key) ? "All workspaces" : key.workspace), allowed(key)) },
      { label: "State", kind: "tight", cell: stateCell },
      { label: "Links made", kind: "tight", cell: (key) => (isForEdge(key) ? "None" : usageCell(key)) },
      { label: "Actions", kind: "controls", cell: actionCell },
    ], STATES.flatMap((state) => newest.filter((key) => key.state === state)));
  }

  /** @param {Api.Key} key */
  const nameCell = ({ id, name, createdAt, createdBy, lastUsedAt }) => [
    h("strong", {}, name), " ", h("code", { class: "muted" }, id), " ", id === session.keyId && badge("You", "good"),
    hint(`Created ${date(createdAt)}`, createdBy && ` by ${createdBy.name}`),
    hint(lastUsedAt ? `Last used ${dateTime(lastUsedAt)}` : "No use recorded"),
  ];

  /** @param {Api.Key} key */
  const usageCell = (key) => h("div", {}, usageOf(key), key.ratePerMinute > 0 && hint(`Up to ${number(key.ratePerMinute)} a minute`));

  /** @param {Api.Key} key */
  const actionCell = (key) =>
    key.state !== "revoked" && actions(
      button("Edit", () => edit(key), { kind: "quiet", name: `Edit ${key.name}${apart(key)}` }),
      button("Revoke", () => revoke(key), { kind: "quiet danger", name: `Revoke ${key.name}${apart(key)}` }));

  const text = session.operator
    ? "The keys of every workspace. The server’s own admin key is not listed."
    : `The keys of the workspace ${session.workspace}.`;
  return [
    pageHeader("Keys", text, month, button("New key", () => add().catch(toastFailure), { icon: "plus", kind: "primary" })),
    list.keepFresh("The keys could not be read just now. This is how they last looked."),
    h("div", { class: "card flush keys" }, list.element),
  ];
}

/** @param {Api.Key} key */
const isForEdge = ({ scopes }) => scopes.includes("edge");

/** @param {Api.Key} key */
const allowed = ({ scopes, operator }) => (operator ? badge("Operator", "bad") : scopeBadges(scopes));

/** @param {Api.Key} key */
function stateCell({ state, expiresAt, revokedAt }) {
  if (revokedAt) return h("div", {}, badge("Revoked", "bad"), hint(date(revokedAt)));
  if (!expiresAt) return h("div", {}, badge("Active", "good"), hint("Never expires"));
  if (state === "expired") return h("div", {}, badge("Expired", "bad"), hint(date(expiresAt)));
  const soon = Date.parse(expiresAt) - Date.now() < SOON_MS;
  const status = soon ? badge("Expires soon", "warn") : badge("Active", "good");
  return h("div", { title: dateTime(expiresAt) }, status, hint(`Until ${date(expiresAt)}`));
}

/** The last twelve months, which for quotas are in UTC. */
function monthSelect() {
  const now = new Date();
  const name = timeFormat({ month: "long", year: "numeric", timeZone: "UTC" });
  const months = Array.from({ length: 12 }, (_, back) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)));
  const control = select("month", months.map((start, back) => [back ? start.toISOString().slice(0, 7) : "", name(start)]));
  control.ariaLabel = "Month of usage";
  return control;
}

/**
 * Usage takes a call for each key, so a row asks only once it is in view, and again only when its key or the month has changed.
 * @type {(month: HTMLSelectElement, signal: AbortSignal) => (key: Api.Key) => HTMLElement}
 */
function usageCells(month, signal) {
  /** @type {Map<string, {version: string, cell: HTMLElement}>} */
  const known = new Map();
  return (key) => {
    const version = JSON.stringify([key, month.value]);
    const old = known.get(key.id);
    if (old?.version === version) return old.cell;
    const cell = h("div", {}, "…");
    known.set(key.id, { version, cell });
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      fillUsage(cell, { key: key.id, month: month.value }, signal);
    }, { rootMargin: "1000px" });
    watcher.observe(cell);
    return cell;
  };
}

/** @type {(cell: HTMLElement, query: Query, signal: AbortSignal) => Promise<void>} */
async function fillUsage(cell, query, signal) {
  const usage = await retry(() => getUsage(query, signal), signal).catch(() => undefined);
  fill(cell, usage ? [quotaMeter(usage), hint(count(usage.requests, "request"))] : "Unknown");
}
