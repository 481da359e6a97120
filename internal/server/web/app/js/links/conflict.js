// Changes to a link that must not undo a colleague's, or hit a later link under the same code.

import { hasStatus, Problem } from "../api/http.js";
import { getLink, linkHistory } from "../api/links.js";
import { fill, h } from "../lib/dom.js";
import { differences, touchPassword, whenAndWho } from "./changes.js";

/**
 * Whether two answers for one code are about the same link.
 * @type {(a: Api.Link, b: Api.Link) => boolean}
 */
export const sameLink = (a, b) => a.createdAt === b.createdAt;

/**
 * Whether a link got another password between two versions, which only its history tells.
 * @type {(seen: Api.Link, now: Api.Link) => Promise<boolean>}
 */
async function passwordChanged(seen, now) {
  if (!seen.hasPassword || !now.hasPassword) return false;
  const { changes } = await linkHistory(now);
  return touchPassword(changes.filter(({ at }) => Date.parse(at) > Date.parse(seen.updatedAt ?? seen.createdAt)));
}

/**
 * Guards a dialog's call. If the link has changed since the reader saw it, the call does nothing and the
 * notice shows the difference. Having seen that, the reader may send it again.
 * @param {Api.Link} link as the reader saw it
 * @param {(now: Api.Link) => void} [changed] is told of each newer version
 */
export function conflictGuard(link, changed) {
  let seen = link;
  const notice = h("div", { class: "slot conflict stack" });

  /**
   * @template T
   * @param {(link: Api.Link) => Promise<T>} write
   * @param {(now: Api.Link) => boolean} [isDone] whether the link has what is sent already, as after an answer that was lost
   * @returns {Promise<T | Api.Link>}
   */
  async function send(write, isDone) {
    try {
      return await write(seen);
    } catch (error) {
      if (hasStatus(error, 404)) throw new Problem(404, "Nothing was done, because this link is no longer in this workspace.");
      if (!hasStatus(error, 412)) throw error;
    }
    const now = await getLink(seen);
    if (!sameLink(seen, now)) throw new Problem(412, "Nothing was done: this link is gone, and a newer one has taken its code.");
    if (isDone?.(now)) return now;
    fill(notice, h("p", {}, h("strong", {}, "Changed meanwhile"), now.updatedAt && [", ", whenAndWho(now.updatedAt, now.updatedBy)]),
      differences(seen, now, (await passwordChanged(seen, now)) && "Changed"));
    seen = now;
    changed?.(now);
    throw new Problem(412, "Nothing was done, because this link has changed since you opened it. Check the change, then try again.");
  }

  return { notice, send };
}
