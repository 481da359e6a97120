// Reads a page of links by cursor, so the cost does not grow with their number.

import { listLinks } from "../api/links.js";

const MOST_CALLS = 8;

/**
 * The API may give a short or empty page although more follows; this asks on, within a bound.
 * @param {{q?: string, tag?: string, cursor?: string}} filter
 * @param {number} size
 * @param {AbortSignal} signal
 * @returns {Promise<Api.LinkPage>}
 */
export async function fullPage(filter, size, signal) {
  let { links, next } = await listLinks({ ...filter, limit: size }, signal);
  for (let calls = 1; next && links.length < size && calls < MOST_CALLS; calls++) {
    const page = await listLinks({ ...filter, cursor: next, limit: size - links.length }, signal);
    links = [...links, ...page.links];
    next = page.next;
  }
  return { links, next };
}
