// The API's list of tags, and its orders to keep a tag's links in the edges.

import { call } from "./http.js";
import { tagPath } from "./links.js";
import { fullPage } from "./pages.js";

/** @type {(query: Query, signal?: AbortSignal) => Promise<Api.Tags>} */
export const listTags = (query, signal) => call("GET", "/api/v1/tags", { query, signal });

/** @type {(filter: Query, size: number, signal: AbortSignal) => Promise<Api.Tags>} */
export const pageOfTags = (filter, size, signal) => fullPage((query) => listTags(query, signal), "tags", filter, size);

/** @type {(tag: string, signal: AbortSignal) => Promise<Api.Warming>} */
export const getWarming = (tag, signal) => call("GET", `${tagPath(tag)}/warm`, { signal });

/** @type {(tag: string) => Promise<Api.Warming>} */
export const warmTag = (tag) => call("PUT", `${tagPath(tag)}/warm`);

/** @type {(tag: string) => Promise<Api.Warming>} */
export const cancelWarming = (tag) => call("DELETE", `${tagPath(tag)}/warm`);
