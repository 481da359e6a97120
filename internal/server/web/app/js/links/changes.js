// How two versions of a link differ, and who made them.

import { LABELS } from "../api/words.js";
import { h } from "../lib/dom.js";
import { dateTime, joinTags, number } from "../lib/format.js";
import { sharesOf, whenInWords } from "../rules/words.js";
import { difference, facts, longText, marked } from "../ui/layout.js";

/** @typedef {Api.Content | Api.Link} Version */

/** @type {(text: string | null | undefined) => string} */
const orNone = (text) => text || "None";

/** @type {(on: boolean | null | undefined) => string} */
const yesOrNo = (on) => (on ? "Yes" : "No");

/**
 * A list has a line for each entry.
 * @type {Record<keyof Api.Content, (version: Version) => string | string[]>}
 */
const VALUES = {
  longUrl: ({ longUrl }) => longUrl,
  title: ({ title }) => orNone(title),
  tags: ({ tags }) => orNone(joinTags(tags)),
  ref: ({ ref }) => orNone(ref),
  disabled: ({ disabled }) => yesOrNo(disabled),
  startsAt: ({ startsAt }) => (startsAt ? dateTime(startsAt) : "At once"),
  expiresAt: ({ expiresAt }) => (expiresAt ? dateTime(expiresAt) : "Never"),
  fallbackUrl: ({ fallbackUrl }) => orNone(fallbackUrl),
  redirect: ({ redirect }) => String(redirect),
  forwardQuery: ({ forwardQuery }) => yesOrNo(forwardQuery),
  cdnTtl: ({ cdnTtl }) => cdnTtl || "default",
  rules: ({ rules }) => (rules ?? []).map(({ when, longUrl }) => `${whenInWords(when)} → ${longUrl}`),
  split: ({ split }) => (split ?? []).map(({ longUrl, weight }, i, sides) => `${sharesOf(sides)[i]} (weight ${weight}) → ${longUrl}`),
  hasPassword: ({ hasPassword }) => (hasPassword ? "Required" : "None"),
  maxClicks: ({ maxClicks }) => (maxClicks ? number(maxClicks) : "None"),
  importedClicks: ({ importedClicks }) => number(importedClicks ?? 0),
  workspace: ({ workspace }) => workspace,
};

const FIELDS = /** @type {(keyof Api.Content)[]} */ (Object.keys(VALUES));

/**
 * What a revert to an earlier version makes of a link. It keeps its workspace and its total.
 * @type {(link: Version, earlier: Version) => Version}
 */
export const reverted = ({ workspace, importedClicks }, earlier) => ({ ...earlier, workspace, importedClicks: importedClicks ?? 0 });

/** @type {(before: Version, after: Version) => (keyof Api.Content)[]} */
export const changedFields = (before, after) =>
  FIELDS.filter((name) => JSON.stringify(before[name] || "") !== JSON.stringify(after[name] || ""));

/**
 * Whether one of some changes gave the link another password, or none. Its versions do not show which password they have.
 * @param {Api.Change[]} changes
 */
export const touchPassword = (changes) => changes.some(({ fields }) => fields.includes("password"));

/**
 * Each field that differs, from what and to what.
 * @param {Version} before
 * @param {Version} after
 * @param {string | false} [otherPassword] is said if both have a password, and it is not the same
 * @returns {Child}
 */
export function differences(before, after, otherPassword) {
  /** @type {Fact[]} */
  const rows = changedFields(before, after).map((name) => [LABELS.get(name) ?? name, change(VALUES[name](before), VALUES[name](after))]);
  if (otherPassword && before.hasPassword && after.hasPassword) rows.push(["Password", h("ins", {}, otherPassword)]);
  return rows.length > 0 && facts(rows);
}

/**
 * Of two lists, the lines that both start or end with are left out.
 * @type {(from: string | string[], to: string | string[]) => Child}
 */
function change(from, to) {
  if (!Array.isArray(from) || !Array.isArray(to)) return difference(String(from), String(to));
  const head = commonStart(from, to);
  const tail = commonStart(from.slice(head).reverse(), to.slice(head).reverse());
  const [gone, come] = [from, to].map((lines) => (lines.length ? numbered(lines).slice(head, lines.length - tail) : ["None"]));
  // Lines do not show everything, such as the seconds of a time.
  if (gone.length + come.length === 0) return h("ins", {}, "Changed in a detail");
  return [gone.map((line) => marked("del", "Was: ", line)), come.map((line) => marked("ins", "Now: ", line))];
}

/** @type {(a: string[], b: string[]) => number} */
function commonStart(a, b) {
  const differing = a.findIndex((line, i) => line !== b[i]);
  return differing < 0 ? a.length : differing;
}

/** @param {string[]} lines */
const numbered = (lines) => lines.map((line, i) => `${i + 1}. ${line}`);

/**
 * Where a version leads, and whom it lets through.
 * @param {Version} version
 */
export function destinationOf(version) {
  const names = /** @type {const} */ (["longUrl", "rules", "split", "hasPassword", "maxClicks"]).filter((name) => version[name]);
  /** @param {string | string[]} value */
  const shown = (value) => (Array.isArray(value) ? numbered(value).map((line) => h("p", {}, longText(line))) : longText(value));
  return facts(names.map((name) => [LABELS.get(name) ?? name, shown(VALUES[name](version))]));
}

/**
 * A key's id tells it apart from another of the same name.
 * @type {(actor: Api.Actor) => Child}
 */
const actorName = ({ kind, name, id }) => [h("bdi", {}, name), kind === "key" && h("span", { class: "hint" }, ` (key ${id})`)];

/** @type {(time: string, actor?: Api.Actor) => Child} */
export const whenAndWho = (time, actor) => [h("time", { datetime: time }, dateTime(time)), actor && [" by ", actorName(actor)]];
