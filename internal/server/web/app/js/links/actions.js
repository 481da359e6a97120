// Enabling a link, and the dialogs that disable, delete, revert and move it, or raise its limit.
// Each resolves to something true unless the reader cancelled.

import { deleteLink, editLink, moveLink, restoreLink } from "../api/links.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, millis } from "../lib/format.js";
import { shortName } from "../lib/urls.js";
import { formDialog } from "../ui/dialog.js";
import { field } from "../ui/form.js";
import { note } from "../ui/states.js";
import { changedFields, differences, reverted, touchPassword } from "./changes.js";
import { conflictGuard } from "./conflict.js";
import { clicksInput } from "./guards.js";
import { keptNotes } from "./kept.js";
import { clicksUsed } from "./parts.js";
import { targetWorkspace } from "./workspaces.js";

/**
 * @template T
 * @typedef {object} Action
 * @property {string} title
 * @property {string} action
 * @property {boolean} [danger]
 * @property {(link: Api.Link) => Promise<T>} write
 * @property {(link: Api.Link) => boolean} [isDone]
 */

/**
 * @template T
 * @param {Api.Link} link
 * @param {Api.Change[]} changes its latest
 * @param {Api.Session} session
 * @param {Action<T>} options
 * @param {(link: Api.Link) => Child} describe says what the action would do to a version of the link
 */
function ask(link, changes, session, { write, isDone, ...options }, describe) {
  const effect = h("div", { class: "stack" });
  /** @param {Api.Link} version */
  const draw = (version) => fill(effect, describe(version), keptNotes(version, changes, session));
  const guard = conflictGuard(link, draw);
  draw(link);
  return formDialog({ ...options, submit: () => guard.send(write, isDone) }, effect, guard.notice);
}

/** @param {string} text */
const paragraph = (text) => h("p", { class: "muted" }, text);

/** @param {Api.Link} link */
export const enable = (link) => conflictGuard(link).send((seen) => editLink(seen, { disabled: false }), (now) => !now.disabled);

/** @type {(link: Api.Link, changes: Api.Change[], session: Api.Session) => Promise<unknown>} */
export const disableDialog = (link, changes, session) =>
  ask(link, changes, session,
    {
      title: "Disable this link?", action: "Disable link", danger: true,
      write: (seen) => editLink(seen, { disabled: true }),
      isDone: (now) => now.disabled,
    },
    () => paragraph(`Visitors to ${shortName(link)} will be told that it is turned off. You can enable it again at any time.`));

/** @type {(link: Api.Link, changes: Api.Change[], session: Api.Session) => Promise<{etag: string} | undefined>} */
export function deleteDialog(link, changes, session) {
  const { deletedFor } = session;
  const effect = `Visitors to ${shortName(link)}, and those who scan its QR code, will be told that it has been removed.`;
  const undoing = millis(deletedFor)
    ? `It can be restored for ${duration(deletedFor)}, unless a new link takes its code.`
    : "This cannot be undone.";
  return ask(link, changes, session,
    { title: "Delete this link?", action: "Delete link", danger: true, write: async (seen) => ({ etag: await deleteLink(seen) }) },
    () => paragraph(`${effect} ${undoing}`));
}

/**
 * @param {Api.Link} link
 * @param {Api.Change[]} changes its latest, with the one to revert
 * @param {Api.Session} session
 * @param {Api.Change} change
 * @param {Api.Content} before what the link was before it
 */
export function revertDialog(link, changes, session, change, before) {
  const later = changes.indexOf(change);
  const otherPassword = before.hasPassword && touchPassword(changes.slice(0, later + 1));

  /** @param {Api.Link} version */
  function describe(version) {
    // A newer version has changes that were not counted.
    const undone = version === link ? later && count(later, "later change") : "every later change";
    return [
      paragraph(`The link becomes what it was before this change${undone ? `, which also undoes ${undone}` : ""}.`),
      differences(version, reverted(version, before), otherPassword && "The one that it had then"),
      version.hasPassword && !before.hasPassword && note("warn", "This removes the password: anyone who has the link will get through."),
      version.maxClicks && !before.maxClicks ? note("warn", "This removes the click limit: any number of people will get through.") : null,
    ];
  }

  return ask(link, changes, session,
    {
      title: "Revert this change?", action: "Revert link",
      write: (seen) => restoreLink(seen, { change: change.id }),
      isDone: (now) => !otherPassword && changedFields(now, reverted(now, before)).length === 0,
    },
    describe);
}

/** @type {(link: Api.Link) => Promise<Api.Link | undefined>} */
export function raiseLimitDialog(link) {
  const least = (link.clicksUsed ?? 0) + 1;
  const limit = clicksInput({ min: least, value: least });
  const guard = conflictGuard(link);

  function submit() {
    const maxClicks = limit.valueAsNumber;
    return guard.send((seen) => editLink(seen, { maxClicks }), (now) => now.maxClicks === maxClicks);
  }

  return formDialog({ title: "Raise the click limit", action: "Save the limit", submit },
    field("New limit", limit, `${clicksUsed(link)}. Those count towards the new limit too.`),
    guard.notice);
}

/** @type {(link: Api.Link, session: Api.Session, signal: AbortSignal) => Promise<Api.Link | undefined>} */
export async function moveDialog(link, session, signal) {
  const target = await targetWorkspace(session, signal);
  const guard = conflictGuard(link);
  const submit = () => guard.send((seen) => moveLink(seen, target.value()));
  return formDialog({ title: "Move this link", action: "Move link", submit },
    paragraph(`${shortName(link)} keeps working, with its clicks and history. The workspace ${link.workspace} will no longer see it.`),
    target.element,
    guard.notice);
}
