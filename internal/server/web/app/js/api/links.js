// The API's routes for links and tags.

import { call, exchange, fileUrl, TIMEOUTS } from "./http.js";
import { fullPage } from "./pages.js";

/** @type {(link: Api.LinkName) => string} */
const linkPath = (link) => `/api/v1/links/${encodeURIComponent(link.code)}`;

/** @type {(tag: string) => string} */
export const tagPath = (tag) => `/api/v1/tags/${encodeURIComponent(tag)}`;

/** @type {(json: Api.NewLink, idempotencyKey: string) => Promise<Made>} */
export async function createLink(json, idempotencyKey) {
  const { status, text } = await exchange("POST", "/api/v1/links", { json, headers: { "Idempotency-Key": idempotencyKey } });
  return { link: JSON.parse(text), outcome: status === 200 ? "reused" : "made" };
}

/** @type {(query: Query, signal?: AbortSignal) => Promise<Api.LinkPage>} */
export const listLinks = (query, signal) => call("GET", "/api/v1/links", { query, signal });

/** @type {(filter: Query, size: number, signal: AbortSignal) => Promise<Api.LinkPage>} */
export const pageOfLinks = (filter, size, signal) => fullPage((query) => listLinks(query, signal), "links", filter, size);

/** @type {(link: Api.LinkName, signal?: AbortSignal) => Promise<Api.Link>} */
export const getLink = (link, signal) => call("GET", linkPath(link), { query: { domain: link.domain }, signal });

/**
 * A link that is to be changed. With an etag, the change fails with 412 unless the link is still that version.
 * @typedef {Api.LinkName & {etag?: string}} Seen
 */

/** @type {<T>(method: string, link: Seen, route: string, json?: object) => Promise<T>} */
const change = (method, link, route, json) =>
  call(method, linkPath(link) + route, { query: { domain: link.domain }, ifMatch: link.etag, json });

/** @type {(link: Seen, json: Api.LinkEdit) => Promise<Api.Link>} */
export const editLink = (link, json) => change("PATCH", link, "", json);

/**
 * Gives the etag of the deleted link.
 * @type {(link: Seen) => Promise<string>}
 */
export async function deleteLink(link) {
  const { headers } = await exchange("DELETE", linkPath(link), { query: { domain: link.domain }, ifMatch: link.etag });
  // A proxy that compresses answers marks their etags as weak.
  return headers.get("ETag")?.replace(/^W\//, "") ?? "";
}

/** @type {(link: Seen, json: Api.Restore) => Promise<Api.Link>} */
export const restoreLink = (link, json) => change("POST", link, "/restore", json);

/** @type {(link: Seen, workspace: string) => Promise<Api.Link>} */
export const moveLink = (link, workspace) => change("POST", link, "/move", { workspace });

/** @type {(link: Api.LinkName, signal?: AbortSignal, cursor?: string) => Promise<Api.History>} */
export const linkHistory = (link, signal, cursor) =>
  call("GET", `${linkPath(link)}/history`, { query: { domain: link.domain, limit: 10, cursor }, signal });

/** @type {(json: Api.Trial, signal: AbortSignal) => Promise<Api.TrialResult>} */
export const tryLink = (json, signal) => call("POST", "/api/v1/trials", { json, signal, readOnly: true });

/** @type {(link: Api.LinkName, format: "png" | "svg", size?: number) => string} */
export const qrUrl = (link, format, size) => fileUrl(`${linkPath(link)}/qr`, { domain: link.domain, format, size });

/** @type {(link: Api.LinkName, query: Query, signal: AbortSignal) => Promise<Api.Stats>} */
export const linkStats = (link, query, signal) =>
  call("GET", `${linkPath(link)}/stats`, { query: { ...query, domain: link.domain }, signal });

/** @type {(tag: string, query: Query, signal: AbortSignal) => Promise<Api.Stats>} */
export const tagStats = (tag, query, signal) => call("GET", `${tagPath(tag)}/stats`, { query, signal });

/**
 * A campaign's figures of all time. The period is short only to spare the server.
 * @type {(tag: string, signal: AbortSignal) => Promise<Api.Stats>}
 */
export const tagTotals = (tag, signal) => tagStats(tag, { from: new Date(Date.now() - 3_600_000).toISOString() }, signal);

/** @type {(query: Query, signal: AbortSignal) => Promise<Api.Stats>} */
export const workspaceStats = (query, signal) => call("GET", "/api/v1/stats", { query, signal });

/**
 * The download of a campaign's links with their clicks.
 * @type {(tag: string, clicked: string) => string}
 */
export const clicksUrl = (tag, clicked) => fileUrl(`${tagPath(tag)}/clicks.csv`, { clicked });

/**
 * What a change would do to the newest 1,000 links of a campaign.
 * @type {(tag: string, change: Api.TagChange, signal: AbortSignal) => Promise<Api.TagEdited>}
 */
export function previewEdit(tag, change, signal) {
  const json = { ...change, dryRun: true, limit: 1000 };
  return call("POST", `${tagPath(tag)}/edit`, { query: { partial: true }, json, signal, timeout: TIMEOUTS.bulk });
}

/** @type {(tag: string, json: Api.TagMove, signal: AbortSignal) => Promise<Api.TagEdited>} */
export const moveTag = (tag, json, signal) =>
  call("POST", `${tagPath(tag)}/move`, { query: { partial: true }, json, signal, timeout: TIMEOUTS.bulk });
