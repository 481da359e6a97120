// The warnings that a browser or a CDN may have kept a link's redirect, and so miss a change to it.

import { duration, millis } from "../lib/format.js";
import { dependsOnVisitor } from "../rules/words.js";
import { note } from "../ui/states.js";

/** As browserTTL in internal/link/decide.go. */
const KEPT_MILLIS = 24 * 3_600_000;

/**
 * Whether a browser may keep the redirect.
 * @param {Api.Link | Api.Content} version
 */
const isPermanent = (version) => [301, 308].includes(version.redirect) && !dependsOnVisitor(version);

/**
 * Warns if the link's redirect is permanent, or was so lately.
 * @type {(link: Api.Link, changes: Api.Change[]) => Child}
 */
function keptByBrowsers(link, changes) {
  const lately = changes.some(({ at, before }) => before && isPermanent(before) && Date.now() - Date.parse(at) < KEPT_MILLIS);
  const cause = isPermanent(link) ? `This link is a permanent redirect (${link.redirect}).` : "This link was a permanent redirect lately.";
  return (isPermanent(link) || lately) &&
    note("warn", `${cause} A browser that has already opened it may keep going to the old destination for up to a day.`);
}

/**
 * Warns if a CDN may keep the link, or could lately, and the server has no way to purge it.
 * @type {(link: Api.Link, changes: Api.Change[], session: Api.Session) => Child}
 */
function keptByCdn(link, changes, session) {
  if (session.cdnPurge) return false;
  /** @param {Api.Link | Api.Content} version */
  const spanOf = (version) =>
    version.forwardQuery || version.disabled || dependsOnVisitor(version) ? "" : version.cdnTtl || session.cdnTtl;
  const earlier = changes.map(({ at, before }) => (before && Date.now() - Date.parse(at) < millis(spanOf(before)) ? spanOf(before) : ""));
  const longest = earlier.reduce((a, b) => (millis(b) > millis(a) ? b : a), spanOf(link));
  return millis(longest) > 0 &&
    note("warn", `A CDN may keep sending visitors to the old destination for up to ${duration(longest)}: this server does not purge it.`);
}

/** @type {(link: Api.Link, changes: Api.Change[], session: Api.Session) => Child} */
export const keptNotes = (link, changes, session) => [keptByBrowsers(link, changes), keptByCdn(link, changes, session)];
