// What a key or a member is allowed: scopes, roles and quotas.

import { Problem } from "../api/http.js";
import { can, isPerson } from "../api/session.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { choice, input } from "../ui/form.js";
import { badge, bar } from "../ui/layout.js";
import { note } from "../ui/states.js";

/** @type {Record<string, {label: string, hint: string}>} */
export const SCOPES = {
  read: { label: "Read", hint: "See links and their clicks, and export them." },
  write: { label: "Write", hint: "Create, edit and delete links." },
  admin: { label: "Admin", hint: "Both of those, and the workspace’s members, keys and audit log." },
  edge: { label: "Edge", hint: "Only for an edge, which serves the links of all workspaces. It goes with no other scope." },
};

/** @type {Record<Api.Role, {label: string, hint: string}>} */
export const ROLES = {
  viewer: { label: "Viewer", hint: "Sees links and their clicks, and exports them." },
  editor: { label: "Editor", hint: "Also creates, edits and deletes links." },
  admin: { label: "Admin", hint: "Also manages members and keys, and reads the audit log." },
};

/** An admin of this workspace is an operator. */
export const OPERATORS_WORKSPACE = "default";

export const OPERATOR_POWERS =
  "An operator can reach the links, members and keys of every workspace, and change the domains and the blocklist.";

/** @param {Api.Session} session */
export function accessInWords(session) {
  if (session.operator) return "Operator";
  if (can(session, "admin")) return "Admin";
  if (isPerson(session)) return ROLES[can(session, "write") ? "editor" : "viewer"].label;
  return session.scopes.map((scope) => SCOPES[scope].label).join(", ");
}

/**
 * A warning that shows while a form's choices would make an operator, with a box that must then be ticked.
 * @param {string} label of the box
 * @param {Control[]} controls that hold the choices
 * @param {() => boolean} makesOperator
 */
export function operatorConsent(label, controls, makesOperator) {
  const box = input("operator", { type: "checkbox" });
  const element = h("div", {},
    note("warn",
      h("strong", {}, "This makes an operator of the whole server. "),
      `${OPERATOR_POWERS} An admin of any workspace but “${OPERATORS_WORKSPACE}” has only that one.`),
    choice(box, label));

  function sync() {
    element.hidden = !makesOperator();
    if (element.hidden) box.checked = false;
  }

  /** Throws unless no operator is made, or the box is ticked. */
  function require() {
    if (!makesOperator() || box.checked) return;
    box.focus();
    throw new Problem(422, `Tick “${label}”, or choose otherwise.`);
  }

  for (const control of controls) control.addEventListener("input", sync);
  sync();
  return { element, require };
}

/** @param {string[]} scopes */
export const scopeBadges = (scopes) =>
  h("span", { class: "badges" }, scopes.map((scope) => badge(SCOPES[scope].label, scope === "admin" ? "warn" : undefined)));

/** @param {Api.Usage} usage */
export const quotaMeter = ({ links, monthlyQuota }) =>
  h("span", { class: "quota" },
    number(links),
    monthlyQuota > 0 && [
      h("span", { class: "muted" }, ` of ${number(monthlyQuota)}`),
      bar(links / monthlyQuota, links >= monthlyQuota * 0.9 ? "bad" : undefined),
    ]);
