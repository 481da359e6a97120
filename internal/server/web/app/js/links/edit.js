// The dialog that edits a link, and the table of settings that it shares with the link's page.

import { editLink } from "../api/links.js";
import { fill, h } from "../lib/dom.js";
import { dateTime, joinTags, localInput, splitTags, zoneName } from "../lib/format.js";
import { routingFields } from "../rules/routing.js";
import { trialButton } from "../rules/trial.js";
import { formDialog } from "../ui/dialog.js";
import { instantOf } from "../ui/expiry.js";
import { choice, disclosure, field, input, row, select, urlInput } from "../ui/form.js";
import { suggestTags } from "../ui/tag-suggestions.js";
import { conflictGuard } from "./conflict.js";
import { guardFields } from "./guards.js";
import { keptNotes } from "./kept.js";
import { blockedUrl, outsideLink } from "./parts.js";

const REDIRECTS = [["302", "302 Temporary"], ["307", "307 Temporary"], ["301", "301 Permanent"], ["308", "308 Permanent"]];

/**
 * @typedef {object} Setting
 * @property {keyof Api.Link & keyof Api.LinkEdit} name
 * @property {(name: string, value: string) => Control} control
 * @property {string} label
 * @property {string} hint
 * @property {boolean} [main] true unless it goes under "More settings"
 * @property {(link: Api.Link) => Fact} fact its row on the link's page
 */

/** @type {Setting["control"]} */
const time = (name, value) => input(name, { type: "datetime-local", value: value && localInput(value) });

/** @type {Setting[]} */
export const SETTINGS = [
  {
    name: "startsAt", control: time, main: true,
    label: "Starts", hint: `In ${zoneName}.`,
    fact: ({ startsAt }) => startsAt && ["Starts", dateTime(startsAt)],
  },
  {
    name: "expiresAt", control: time, main: true,
    label: "Expires", hint: "Empty means never.",
    fact: ({ expiresAt }) => ["Expires", expiresAt ? dateTime(expiresAt) : "Never"],
  },
  {
    name: "fallbackUrl", control: (name, value) => urlInput(name, { value }),
    label: "Destination after expiry", hint: "Also once its clicks are used up. Without one, visitors are told that the link has expired.",
    fact: ({ fallbackUrl: url, fallbackBlocked }) => url && ["After expiry", fallbackBlocked ? blockedUrl(url) : outsideLink(url)],
  },
  {
    name: "redirect", control: (name, value) => select(name, REDIRECTS, value),
    label: "Redirect",
    hint: "A browser may keep a permanent redirect for a day, and those visits are not counted. "
      + "No browser or CDN keeps that of a link with rules, a split, a password or a click limit.",
    fact: ({ redirect }) => redirect !== 302 && ["Redirect", String(redirect)],
  },
  {
    name: "forwardQuery", control: (name, value) => input(name, { type: "checkbox", checked: value === "true" }),
    label: "Pass the visitor’s query on", hint: "Adds what follows “?” in the short link to the destination.",
    fact: ({ forwardQuery }) => forwardQuery && ["Query", "Passed on to the destination"],
  },
];

/**
 * What the API takes for a control's content.
 * @param {Control} control
 */
function valueOf(control) {
  if (control.name === "tags") return splitTags(control.value);
  if (control.name === "redirect") return Number(control.value);
  if (control.type === "datetime-local") return instantOf(control);
  if (control.type === "checkbox") return control.matches(":checked");
  return control.value.trim();
}

/**
 * The controls of the form, filled in from a link.
 * @type {(link: Api.Link) => Control[]}
 */
const controlsFor = (link) => [
  urlInput("longUrl", { value: link.longUrl, required: true }),
  input("title", { value: link.title }),
  suggestTags(input("tags", { value: joinTags(link.tags) }), { many: true }),
  input("ref", { value: link.ref }),
  ...SETTINGS.map(({ name, control }) => control(name, String(link[name] ?? ""))),
];

/** @type {(a: Control, b: Control) => boolean} */
const sameValue = (a, b) => JSON.stringify(valueOf(a)) === JSON.stringify(valueOf(b));

/**
 * Brings a colleague's change into a control, without losing what the reader has entered there.
 * @param {Control} mine
 * @param {Control} base what both started from
 * @param {Control} theirs
 */
function merge(mine, base, theirs) {
  if (mine.name === "tags") {
    const [wanted, before, now] = [mine, base, theirs].map(({ value }) => splitTags(value));
    const kept = now.filter((tag) => wanted.includes(tag) || !before.includes(tag));
    mine.value = joinTags([...new Set([...kept, ...wanted.filter((tag) => !before.includes(tag))])]);
  } else if (sameValue(mine, base)) {
    mine.value = theirs.value;
    if ("checked" in mine) mine.checked = theirs.matches(":checked");
  }
}

/**
 * @param {Api.Link} link
 * @param {Api.Change[]} changes its latest
 * @param {Api.Session} session
 * @param {{atRules?: boolean}} [options] atRules starts at the rules and the split
 * @returns {Promise<Api.Link | undefined>} the link as saved, unless the reader cancelled or changed nothing
 */
export function editDialog(link, changes, session, { atRules } = {}) {
  const controls = controlsFor(link);
  const [longUrl, title, tags, ref, ...others] = controls;
  const settings = SETTINGS.map(({ label, hint, main }, i) =>
    ({ main, element: others[i].type === "checkbox" ? choice(others[i], label, hint) : field(label, others[i], hint) }));
  const kept = h("div", { class: "slot" }, keptNotes(link, changes, session));
  let stored = controlsFor(link);
  const trial = trialButton(() => ({ link: { code: link.code, domain: link.domain, edit: edit() }, rules: routing.rules() }));
  const routing = routingFields(longUrl, link, trial);
  const guards = guardFields(link);

  const guard = conflictGuard(link, (now) => {
    const theirs = controlsFor(now);
    controls.forEach((control, i) => merge(control, stored[i], theirs[i]));
    stored = theirs;
    routing.merge(now);
    guards.merge(now);
    fill(kept, keptNotes(now, changes, session));
  });

  const changed = () => controls.filter((control, i) => !sameValue(control, stored[i]));

  /**
   * Only what the reader changed is sent, so an expiry that has passed can stay.
   * @returns {Api.LinkEdit}
   */
  const edit = () => ({
    ...Object.fromEntries(changed().map((control) => [control.name, valueOf(control)])),
    ...routing.edit(),
    ...guards.edit(),
  });

  /** @param {Api.Link} now */
  const isDone = (now) =>
    controlsFor(now).every((theirs, i) => !changed().includes(controls[i]) || sameValue(controls[i], theirs)) &&
    routing.isSavedIn(now) &&
    guards.isSavedIn(now);

  async function submit() {
    const sent = edit();
    return Object.keys(sent).length ? guard.send((seen) => editLink(seen, sent), isDone) : undefined;
  }

  const holdsWork = () => Object.keys(routing.edit()).length > 0;
  const saved = formDialog({ title: "Edit link", action: "Save changes", submit, holdsWork },
    field("Destination", longUrl),
    routing.unused,
    field("Title", title),
    field("Tags", tags, "Separated by commas."),
    field("Ref", ref, "Your own ID for the recipient, shown under “Who clicked”."),
    row(settings.map(({ main, element }) => main && element)),
    routing.element,
    guards.element,
    disclosure("More settings", settings.map(({ main, element }) => !main && element)),
    kept,
    guard.notice);
  if (atRules) routing.focus();
  return saved;
}
