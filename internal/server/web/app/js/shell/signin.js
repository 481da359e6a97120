// Signing in, through the company or with a key. The address is kept, so the reader lands on the page that they asked for.

import { hasStatus, Problem, withQuery } from "../api/http.js";
import { isPerson } from "../api/session.js";
import { h } from "../lib/dom.js";
import { linkButton, submitButton } from "../ui/buttons.js";
import { field, form, input } from "../ui/form.js";

/** @typedef {import("./gate.js").Gate} Gate */
/** @typedef {(key: string) => Promise<void>} UseKey */

/** Where company sign-in ends when it runs in a second tab. */
export const SIGNED_IN_PAGE = "/-/signed-in";

/** @type {(session: Api.Session, useKey: UseKey) => Gate} */
export function signInGate({ signInUrl }, useKey) {
  const company = signInUrl ? companyButton(signInUrl, location.pathname + location.search) : undefined;
  return {
    title: "Sign in",
    text: "Short links, campaigns, and who clicked.",
    content: waysIn(company, useKey),
    help: !company && [
      "No key yet? Ask your admin for one. A new server shows its admin key, or where it is saved, when ",
      h("code", {}, "ringlet serve"), " first starts.",
    ],
  };
}

/**
 * For a page whose session has ended. Company sign-in runs in another tab, since leaving this one would lose the page.
 * @type {(ended: Api.Session, useKey: UseKey) => Gate}
 */
export function signInAgain(ended, useKey) {
  const company = ended.signInUrl ? companyButton(ended.signInUrl, SIGNED_IN_PAGE) : undefined;
  company?.setAttribute("target", "_blank");
  const how = isPerson(ended)
    ? `Sign in again as ${ended.name}, in the tab that opens,`
    : `The key “${ended.name}” may have expired or been revoked. Sign in with it, or with one that has the same access,`;
  return {
    title: "Your sign-in has ended",
    text: `${how} and this page goes on with what you have typed.`,
    content: waysIn(company, useKey),
  };
}

/** @type {(session: Api.Session) => Gate} */
export const signedInGate = ({ name }) => ({
  title: "You are signed in",
  text: `You are ${name}. Close this tab, and go on in the one that you came from.`,
  content: linkButton("Go to Home", "/-/"),
});

/** @type {(signInUrl: string, next: string) => HTMLElement} */
const companyButton = (signInUrl, next) =>
  linkButton("Sign in with your company account", withQuery(signInUrl, { next }), { kind: "primary" });

/** @type {(company: HTMLElement | undefined, useKey: UseKey) => Child} */
function waysIn(company, useKey) {
  const key = input("key", { type: "password", required: true, autocomplete: "current-password" });
  (company ?? key).toggleAttribute("data-first");
  const submit = () => useKey(key.value.trim()).catch((error) => {
    throw hasStatus(error, 401) ? new Problem(401, `key: ${refusal(error.message)}`) : error;
  });
  return [
    company && [company, h("p", { class: "or" }, "or")],
    form(submit, field("API key", key), company ? submitButton("Sign in with a key", {}) : submitButton("Sign in")),
  ];
}

/** Says why a sign-in that the server accepted did not last. */
export function lostCookie() {
  const advice = isSecureContext
    ? "Allow cookies for this site."
    : `At ${location.origin} a browser drops a Secure cookie, and lets none replace one from HTTPS: ` +
      "open the app over HTTPS, or clear this site’s cookies and allow new ones.";
  return `The key is right, but the sign-in’s cookie did not come back. ${advice} A proxy must pass Cookie and Set-Cookie under /api/.`;
}

/** @param {string} detail the API's */
const refusal = (detail) =>
  detail.includes("expired")
    ? "that key has expired. Ask an admin to extend it, or for a new one"
    : "that key is not valid. Check that you copied all of it, and that it has not been revoked";
