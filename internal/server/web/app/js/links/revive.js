// The choice between reviving and replacing the expired or deleted link that holds an alias.

import { explain, Problem } from "../api/http.js";
import { editLink, getLink, linkHistory, listLinks } from "../api/links.js";
import { can } from "../api/session.js";
import { h } from "../lib/dom.js";
import { formDialog } from "../ui/dialog.js";
import { choice, group, input } from "../ui/form.js";
import { etagOf, undelete } from "./restore.js";

const REPLACING = "A new link takes its place. Its clicks, settings and history are lost.";
const REVIVING = "It keeps its clicks, history, password and click limit, and gets what you entered. Its old rules and split go.";

/**
 * @param {string} title
 * @param {Api.NewLink} fields
 * @param {{label: string, revive: () => Promise<Made>, replace: () => Promise<Made>}} ways label is that of the first
 */
function aliasDialog(title, { alias }, { label, revive, replace }) {
  const keep = input("choice", { type: "radio", checked: true });
  return formDialog({ title, action: "Continue", submit: () => (keep.checked ? revive() : replace()) },
    h("p", { class: "muted" },
      `Your workspace has used “${alias}” before. Either way, everyone who still has that link will reach the new destination.`),
    group("What should happen to it?",
      choice(keep, label, REVIVING),
      choice(input("choice", { type: "radio" }), "Replace it", REPLACING)));
}

/**
 * @param {Api.Session} session
 * @param {Api.NewLink} fields what the reader asked for
 * @param {(fields: Api.NewLink) => Promise<Made>} create
 * @returns {Promise<Made | undefined>} undefined if the reader cancelled
 */
export const expiredAliasDialog = (session, fields, create) =>
  aliasDialog("This alias has an expired link", fields, {
    label: "Revive it",
    revive: () => reviveExpired(session, fields),
    replace: () => create({ ...fields, replace: true }),
  });

/** @type {(fields: Api.NewLink) => Api.LinkName} */
const nameOf = ({ alias = "", domain = "" }) => ({ code: alias, domain });

/**
 * The deletion of the workspace's link with this alias, if it can still be undone. The API would replace that link without asking.
 * @param {Api.Session} session
 * @param {Api.NewLink} fields
 * @param {string} host the name of the domain, also if that is the default one
 * @returns {Promise<Api.Change | undefined>}
 */
export async function undoableDeletion(session, fields, host) {
  if (!fields.alias || !can(session, "read")) return undefined;
  const { unlisted } = await listLinks({ q: fields.alias, limit: 1, partial: true });
  const held = unlisted?.some(({ code, domain, workspace }) => code === fields.alias && domain === host && workspace === session.workspace);
  if (!held) return undefined;
  const { changes: [newest] } = await linkHistory(nameOf(fields));
  return newest?.action === "link.deleted" && newest.before ? newest : undefined;
}

/**
 * @param {Api.Session} session
 * @param {Api.NewLink} fields what the reader asked for
 * @param {(fields: Api.NewLink) => Promise<Made>} create
 * @param {Api.Change} deletion
 * @returns {Promise<Made | undefined>} undefined if the reader cancelled
 */
export function deletedAliasDialog(session, fields, create, deletion) {
  /** @type {Api.Link | undefined} */
  let restored;

  async function revive() {
    restored ??= await undelete(nameOf(fields), etagOf(deletion));
    try {
      return await refit(session, restored, fields);
    } catch (error) {
      throw new Problem(0, `The link is restored with its old destination, but what you entered was not saved. ${explain(error)}`);
    }
  }

  return aliasDialog("This alias has a deleted link", fields, { label: "Restore it", revive, replace: () => create(fields) });
}

/** @type {(session: Api.Session, fields: Api.NewLink) => Promise<Made>} */
async function reviveExpired(session, fields) {
  const name = nameOf(fields);
  // A colleague may have taken the alias while the dialog was open. A key that cannot read has no way to tell.
  const current = can(session, "read") ? await getLink(name) : undefined;
  if (current && !["expired", "fallback"].includes(current.state)) {
    throw new Problem(409, "Nothing was done, because somebody has just put this alias back to use. Choose another.");
  }
  return refit(session, current ?? name, fields);
}

/**
 * Gives a link what was entered for a new one. Its old rules and split would keep visitors from the new destination.
 * @type {(session: Api.Session, link: import("../api/links.js").Seen, fields: Api.NewLink) => Promise<Made>}
 */
async function refit(session, link, { alias, domain, rules = [], split = [], ...settings }) {
  const byDefault = session.defaultTtl ? { ttl: session.defaultTtl } : { expiresAt: null };
  const expiry = "ttl" in settings || "expiresAt" in settings ? {} : byDefault;
  return { link: await editLink(link, { ...settings, ...expiry, rules, split, disabled: false }), outcome: "revived" };
}
