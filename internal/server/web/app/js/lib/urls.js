// The app's own addresses, and what it does with other people's.

import { withQuery } from "../api/http.js";

/** @type {(link: Api.LinkName) => string} */
export const linkPage = (link) => withQuery(`/-/links/${encodeURIComponent(link.code)}`, { domain: link.domain });

/**
 * Whether a tag can be a segment of a path. A browser drops "." and "..".
 * @type {(tag: string) => boolean}
 */
export const fitsInPath = (tag) => tag !== "." && tag !== "..";

/**
 * The path of a campaign's page, for withQuery.
 * @type {(tag: string, tab?: string) => string}
 */
export const campaignPath = (tag, tab) => `/-/campaigns/${encodeURIComponent(tag)}${tab ? `/${tab}` : ""}`;

/**
 * A tag that can have no page gets the list of its links.
 * @type {(tag: string, tab?: string) => string}
 */
export const campaignPage = (tag, tab) => (fitsInPath(tag) ? withQuery(campaignPath(tag, tab)) : withQuery("/-/links", { tag }));

/** @type {(id: string) => string} */
export const jobAddress = (id) => `/-/jobs/${encodeURIComponent(id)}`;

/** @type {(id: string) => string} */
export const webhookAddress = (id) => `/-/webhooks/${encodeURIComponent(id)}`;

/** @type {(url: string) => string} */
export const withoutScheme = (url) => url.replace(/^https?:\/\//i, "");

/** @type {(link: Api.LinkName) => string} */
export const shortName = (link) => `${link.domain}/${link.code}`;

/**
 * Other schemes start programs on the reader's machine, so they are only shown.
 * @type {(url: string) => boolean}
 */
export const safeToOpen = (url) => /^(https?:\/\/|mailto:|tel:)/i.test(url);

/**
 * Whether typed text is a web page's address, which the API takes a bare host, with or without a port, to be.
 * @type {(text: string) => boolean}
 */
export const isWebAddress = (text) =>
  /^https?:/i.test(text) || !/^[a-z][a-z\d+.-]*:/i.test(text) || /^(localhost|[^:]*\.[^:]*):\d+([/?#]|$)/i.test(text);

/**
 * Sets query parameters and keeps every other byte, which URLSearchParams would not.
 * @param {string} url
 * @param {string[][]} params names and values
 */
export function withParams(url, params) {
  if (!params.length) return url;
  const [, base, query = "", fragment = ""] = /^([^?#]*)(?:\?([^#]*))?(#.*)?$/s.exec(url) ?? [];
  const kept = query.split("&").filter((pair) => pair && !params.some(([name]) => pair.split("=")[0] === name));
  const added = params.map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return `${base}?${[...kept, ...added].join("&")}${fragment}`;
}
