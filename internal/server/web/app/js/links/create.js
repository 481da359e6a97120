// The form that makes a link.

import { explain, hasStatus, Problem } from "../api/http.js";
import { createLink } from "../api/links.js";
import { can } from "../api/session.js";
import { fill, h } from "../lib/dom.js";
import { abridged, capitalized, count, duration, splitTags } from "../lib/format.js";
import { isWebAddress, withParams } from "../lib/urls.js";
import { routingFields } from "../rules/routing.js";
import { trialButton } from "../rules/trial.js";
import { submitButton } from "../ui/buttons.js";
import { expiryField, lifetimes } from "../ui/expiry.js";
import { disclosure, field, form, input, row, select, urlInput } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { suggestTags } from "../ui/tag-suggestions.js";
import { guardFields } from "./guards.js";
import { deletedAliasDialog, expiredAliasDialog, undoableDeletion } from "./revive.js";

const UTM_EXAMPLES = { source: "newsletter", medium: "email", campaign: "spring-sale", term: "running shoes", content: "header-button" };

/** @typedef {Control | {edit: () => object, clear: () => void}} Part */

/** @param {Part} part */
const contentOf = (part) => ("edit" in part ? JSON.stringify(part.edit()) : part.value);

/** @param {Part} part */
function clear(part) {
  if ("clear" in part) part.clear();
  else part.value = "";
}

/**
 * @param {Api.Session} session
 * @param {Api.Domain[]} domains those that the workspace may use
 * @param {(result: Made, typing: boolean) => void} made typing is true if the reader has begun on the next link
 */
export function createForm(session, domains, made) {
  const longUrl = urlInput("longUrl", { required: true, placeholder: "https://example.com/long-page", "data-first": true });
  const domain = select("domain", domains.map((each) => [each.default ? "" : each.name, each.name]));
  const alias = input("alias", { placeholder: "spring-sale" });
  const title = input("title", { autocapitalize: "sentences", spellcheck: "true" });
  const tags = input("tags", { placeholder: "newsletter, spring" });
  if (can(session, "read")) suggestTags(tags, { many: true });
  const expiry = expiryField(lifetimes(session.defaultTtl));
  const utm = Object.entries(UTM_EXAMPLES).map(([name, placeholder]) => input(`utm_${name}`, { placeholder }));
  const utmFields = disclosure("UTM fields",
    hint("These are added to each destination, for your site’s analytics."),
    h("div", { class: "field-row utm" }, utm.map((box) => field(capitalized(box.name.slice("utm_".length)), box))));
  const routing = routingFields(longUrl, {}, can(session, "read") && trialButton(unsaved));
  const guards = guardFields({});
  const unseen = h("p", { class: "hint slot" });
  const send = sender();

  /** Says what the closed options will do to the link, and offers UTM fields for web pages only. */
  function sync() {
    const byDefault = session.defaultTtl && Object.keys(expiry.value()).length === 0;
    const { rules } = routing.edit();
    const { password, maxClicks } = guards.edit();
    fill(unseen,
      rules && `The link will have ${count(rules.length, "rule")}. `,
      password !== undefined && "The link will ask for a password. ",
      maxClicks !== undefined && "The link will have a click limit. ",
      byDefault && `The link will expire in ${duration(session.defaultTtl)}, unless you choose another expiry. `,
      domain.value && `The short link will be on ${domain.value}.`);
    utmFields.hidden = !isWebAddress(longUrl.value.trim());
    expiry.sync();
  }

  /** @type {<T extends {longUrl: string}>(target: T) => T} */
  function withUtm(target) {
    const params = utm.filter((box) => !utmFields.hidden && box.value.trim()).map((box) => [box.name, box.value.trim()]);
    return isWebAddress(target.longUrl) ? { ...target, longUrl: withParams(target.longUrl, params) } : target;
  }

  /** Empty fields are left out, so that a bare URL gets the link it already has. */
  function entered() {
    const tagged = splitTags(tags.value);
    const { rules, split } = routing.edit();
    return {
      ...withUtm({ longUrl: longUrl.value.trim() }),
      domain: domain.value || undefined,
      alias: alias.value.trim() || undefined,
      title: title.value.trim() || undefined,
      tags: tagged.length ? tagged : undefined,
      ...expiry.value(),
      rules: rules?.map(withUtm),
      split: split?.map(withUtm),
      ...guards.edit(),
    };
  }

  /** @type {import("../rules/trial.js").Subject} */
  function unsaved() {
    const { alias: _, domain, ...edit } = entered();
    return { link: { domain, edit }, rules: routing.rules() };
  }

  async function submit() {
    const fields = entered();
    const sent = new Map([longUrl, alias, title, tags, ...expiry.controls, ...utm, routing, guards].map((part) => [part, contentOf(part)]));
    /** @param {Made | undefined} result */
    const chosen = (result) => result && finish(result, sent);
    try {
      const deletion = await undoableDeletion(session, fields, domain.selectedOptions[0].text);
      if (!deletion) return finish(await send(fields), sent);
      if (!element.isConnected) throw new Problem(409, "alias: has a deleted link; shorten the URL again, to restore or replace it");
      deletedAliasDialog(session, fields, send, deletion).then(chosen);
    } catch (error) {
      if (element.isConnected && error instanceof Problem && error.reason === "alias-expired") {
        expiredAliasDialog(session, fields, send).then(chosen);
      } else if (element.isConnected && longUrl.value === sent.get(longUrl)) {
        throw error;
      } else {
        // The reader has gone on to another URL or page, so the failure must say which URL it is about.
        const status = error instanceof Problem ? error.status : 0;
        throw new Problem(status, `The earlier URL, "${abridged(fields.longUrl)}", has no link yet. ${explain(error)}`);
      }
    }
  }

  /**
   * Clears what was sent, and keeps what the reader has entered since. A next URL that is begun keeps
   * the tags, expiry, UTM fields, password and click limit.
   * @type {(result: Made, sent: Map<Part, string>) => void}
   */
  function finish(result, sent) {
    const untouched = [...sent.keys()].filter((part) => contentOf(part) === sent.get(part));
    const typing = untouched.length < sent.size;
    const spent = untouched.includes(longUrl) ? untouched : [alias, title, routing].filter((part) => untouched.includes(part));
    for (const part of spent) clear(part);
    if (!typing) for (const details of element.querySelectorAll("details")) details.open = false;
    sync();
    made(result, typing);
  }

  const element = form(submit,
    h("div", { class: "shorten" }, field("Long URL", longUrl), submitButton("Shorten")),
    routing.unused,
    unseen,
    h("div", { class: "options" },
      disclosure("Alias, expiry and tags",
        row(field("Domain", domain), field("Alias", alias, "Leave it empty for a generated code."), expiry.element),
        row(field("Title", title, "For you and your team."), field("Tags", tags, "Separated by commas. Each tag is a campaign."))),
      utmFields,
      routing.element,
      guards.element),
    h("div", { class: "actions second-submit" }, submitButton("Create the link")));
  element.addEventListener("input", sync);
  sync();
  return element;
}

/**
 * Sends creates. One whose answer was lost is sent again under the same idempotency key, so it makes one link.
 * @returns {(fields: Api.NewLink) => Promise<Made>}
 */
function sender() {
  let unanswered = { body: "", key: "" };
  return async (fields) => {
    const body = JSON.stringify(fields);
    // crypto.randomUUID is missing on plain HTTP.
    if (body !== unanswered.body) unanswered = { body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    try {
      const made = await createLink(fields, unanswered.key);
      unanswered.body = "";
      return made;
    } catch (error) {
      if (hasStatus(error, 409, 410)) unanswered.body = "";
      throw error;
    }
  };
}
