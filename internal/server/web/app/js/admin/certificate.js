// The state of a domain's certificate, on a server that orders them.

import { h } from "../lib/dom.js";
import { date, dateTime } from "../lib/format.js";
import { actions, button } from "../ui/buttons.js";
import { badge, hint } from "../ui/layout.js";

/** @type {Record<Api.Certificate["state"], Parameters<typeof badge>>} */
const BADGES = {
  pending: ["Being ordered", "warn"],
  issued: ["Issued", "good"],
  failed: ["Failed", "bad"],
  unsupported: ["Not possible", "warn"],
  file: ["From a file", "good"],
};

/**
 * @param {Api.Domain} domain
 * @param {(() => unknown) | false} retry is false for a reader who may not
 * @returns {Fact}
 */
export function certificateFact({ name, certificate }, retry) {
  if (!certificate) return false;
  const { state, expiresAt, renewsAt, reason, nextTryAt } = certificate;
  const valid = state === "issued" || state === "file" ? "Valid" : "The one in use is valid";
  const life = expiresAt ? `${valid} until ${date(expiresAt)}.` : "HTTPS does not work without it.";
  return ["Certificate", h("div", { class: "stack" },
    h("p", {}, badge(...BADGES[state]), " ", life, renewsAt && ` Renews on ${date(renewsAt)}.`),
    reason && h("p", {}, reason),
    nextTryAt && hint(`Next try: ${dateTime(nextTryAt)}.`),
    nextTryAt && retry && actions(button("Try again now", retry, { name: `Try again now for ${name}` })))];
}
