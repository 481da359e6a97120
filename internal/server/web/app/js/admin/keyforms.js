// The dialogs that make a key, show it once, and change its limits.

import { createKey, editKey, listKeys } from "../api/admin.js";
import { Problem } from "../api/http.js";
import { h } from "../lib/dom.js";
import { dateTime, number } from "../lib/format.js";
import { formDialog, secretDialog } from "../ui/dialog.js";
import { expiryField } from "../ui/expiry.js";
import { choice, field, group, input, row, select } from "../ui/form.js";
import { note } from "../ui/states.js";
import { OPERATOR_POWERS, operatorConsent, OPERATORS_WORKSPACE, SCOPES } from "./allowance.js";

const LIFETIMES = [7, 30, 90, 365];
const SUGGESTED_DAYS = 90;
const DAY_MS = 86_400_000;

/**
 * Makes a key, and shows it once.
 * @param {string} workspace
 * @param {Api.Workspace[]} others that can be picked instead. With these, the key may also be for an edge, which serves them all.
 * @param {string | null} [latest] the expiry that it may not outlast
 */
export async function newKeyDialog(workspace, others, latest) {
  const name = input("name", { required: true, placeholder: "Newsletter tool" });
  const names = others.length ? others.map((other) => other.name) : [workspace];
  const place = select("workspace", names.map((option) => [option, option]), workspace);
  const scopes = Object.entries(SCOPES).filter(([value]) => others.length > 0 || value !== "edge").map(([value, words]) =>
    ({ ...words, box: input("scopes", { type: "checkbox", value, checked: value === "read" || value === "write" }) }));
  const boxes = scopes.map(({ box }) => box);
  const expiry = expiryChoice(latest);
  const limits = limitFields();

  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const makesOperator = () => chosen().includes("admin") && place.value === OPERATORS_WORKSPACE;
  const forEdge = () => chosen().includes("edge");
  const placeField = h("div", {}, field("Workspace", place, "A key sees only its workspace’s links. Start a new one under Workspaces."));

  /**
   * An edge's key has no other scope, no workspace and no limits.
   * @param {HTMLInputElement} changed
   */
  function keepEdgeApart(changed) {
    for (const box of boxes) {
      if ((box.value === "edge") !== (changed.value === "edge")) box.checked = false;
    }
    placeField.hidden = forEdge();
    limits.hide(forEdge());
    expiry.suggestLongest(forEdge()); // an edge whose key expires stops serving
  }

  for (const box of boxes) box.addEventListener("input", () => keepEdgeApart(box));
  const consent = operatorConsent("Make this key an operator", [place, ...boxes], makesOperator);

  async function submit() {
    if (!chosen().length) throw new Problem(422, "Choose at least one scope.");
    consent.require();
    const key = { name: name.value.trim(), scopes: chosen(), operator: makesOperator(), ...expiry.value() };
    return createKey(forEdge() ? key : { ...key, workspace: place.value, ...limits.changes() });
  }

  const made = await formDialog({ title: others.length ? "New key" : `New key for ${workspace}`, action: "Create key", submit },
    field("Name", name, "What will use it."),
    others.length > 0 && placeField,
    group("Scopes", scopes.map((scope) => choice(scope.box, scope.label, scope.hint))),
    consent.element,
    expiry.element,
    limits.element);
  if (made) showSecret(made);
  return made;
}

/** @type {(title: string, key: Api.Key, latest?: string | null) => Promise<unknown>} */
export function editKeyDialog(title, key, latest) {
  const expiry = expiryChoice(latest, key);
  const limits = limitFields(key);
  limits.hide(key.scopes.includes("edge"));
  let seen = key;

  async function submit() {
    const changes = { ...expiry.value(), ...limits.changes() };
    if (!Object.keys(changes).length) return false;
    // A key has no etag, so the form looks first.
    const { keys } = await listKeys();
    const now = keys.find(({ id }) => id === key.id) ?? seen;
    const news = overwritten(seen, now, changes);
    if (!news.length) return editKey(key.id, changes);
    seen = now;
    throw new Problem(409, `Somebody has changed this key meanwhile: ${news.join("; ")}. Nothing was saved. Save again to replace that.`);
  }

  return formDialog({ title, action: "Save changes", submit },
    key.state === "expired" && note("info", "This key has expired. With a later expiry, it works again for whoever has it."),
    expiry.element,
    limits.element);
}

/**
 * Words the changes between two versions of a key that an edit would undo.
 * @type {(seen: Api.Key, now: Api.Key, edit: Api.KeyEdit) => string[]}
 */
function overwritten(seen, now, edit) {
  const limits = /** @type {const} */ (["ratePerMinute", "monthlyQuota"])
    .filter((name) => name in edit && now[name] !== seen[name] && now[name] !== edit[name])
    .map((name) => `${name} is now ${now[name] ? number(now[name]) : "without a limit"}`);
  const expiry = ("ttl" in edit || "expiresAt" in edit) && now.expiresAt !== seen.expiresAt;
  return expiry ? [...limits, now.expiresAt ? `it now expires on ${dateTime(now.expiresAt)}` : "it now never expires"] : limits;
}

/**
 * @param {string | null} [latest] the expiry that may not be outlasted
 * @param {Api.Key} [key] the one that is edited
 */
function expiryChoice(latest, key) {
  const spans = LIFETIMES.filter((days) => !latest || Date.now() + days * DAY_MS < Date.parse(latest));
  const suggested = spans.includes(SUGGESTED_DAYS) ? `${SUGGESTED_DAYS}d` : "latest";
  const longest = latest ? ["latest", `With your own key: ${dateTime(latest)}`] : ["never", "Never"];
  const expiry = expiryField([
    ...(key ? [["", `As now: ${key.expiresAt ? dateTime(key.expiresAt) : "never"}`]] : []),
    ...spans.map((days) => [`${days}d`, `In ${days} days`]),
    longest,
  ], key ? "" : suggested);
  const [kind] = expiry.controls;
  let picked = false;
  kind.addEventListener("change", () => (picked = true));
  return {
    element: expiry.element,
    value: () => (expiry.value().ttl === "latest" ? { expiresAt: latest } : expiry.value()),
    /** @param {boolean} wanted */
    suggestLongest(wanted) {
      if (!picked) kind.value = wanted ? longest[0] : suggested;
    },
  };
}

/** @param {Api.Key} [key] the one that is edited */
function limitFields(key) {
  const rate = limitInput("ratePerMinute", key?.ratePerMinute);
  const quota = limitInput("monthlyQuota", key?.monthlyQuota);
  const edited = () => [rate, quota].filter(({ value, defaultValue }) => Number(value) !== Number(defaultValue));
  const element = row(field("Requests a minute", rate), field("New links a month", quota));
  return {
    element,
    /** @param {boolean} hidden */
    hide(hidden) {
      element.hidden = hidden;
      for (const control of [rate, quota]) control.disabled = hidden; // or a bad value would stop the form unseen
    },
    /** An empty box becomes 0, which to the API is no limit. */
    changes: () => Object.fromEntries(edited().map(({ name, value }) => [name, Number(value)])),
  };
}

/** @type {(name: string, limit?: number) => HTMLInputElement} */
function limitInput(name, limit) {
  const control = input(name, { type: "number", min: 1, max: Number.MAX_SAFE_INTEGER, placeholder: "No limit", value: limit || undefined });
  control.addEventListener("input", () =>
    control.setCustomValidity(control.validity.rangeUnderflow ? "Give 1 or more, or leave it empty for no limit." : ""));
  return control;
}

/** @param {Api.Key} made */
function showSecret({ key = "", operator, scopes }) {
  secretDialog(operator ? "Your new operator key" : "Your new key", key,
    operator && h("p", {}, h("strong", {}, "This key is an operator of the whole server. "), OPERATOR_POWERS),
    scopes.includes("edge") && h("p", {}, "Give it to ", h("code", {}, "ringlet edge --key"), ". It works for nothing else."));
}
