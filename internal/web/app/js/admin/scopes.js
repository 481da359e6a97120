// What each scope allows.

import { h } from "../lib/dom.js";
import { badge } from "../ui/layout.js";

/** @type {Record<Api.Scope, {label: string, hint: string}>} */
export const SCOPES = {
  read: { label: "Read", hint: "See links and their clicks, and export them." },
  write: { label: "Write", hint: "Create, edit and delete links." },
  admin: { label: "Admin", hint: "Both of those, and the workspace’s keys." },
};

/** @param {Api.Scope[]} scopes */
export const scopeBadges = (scopes) =>
  h("span", { class: "badges" }, scopes.map((scope) => badge(SCOPES[scope].label, scope === "admin" ? "warn" : undefined)));
