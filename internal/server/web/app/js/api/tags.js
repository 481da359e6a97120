// The API's list of tags.

import { call } from "./http.js";
import { fullPage } from "./pages.js";

/** @type {(query: Query, signal?: AbortSignal) => Promise<Api.Tags>} */
export const listTags = (query, signal) => call("GET", "/api/v1/tags", { query, signal });

/** @type {(filter: Query, size: number, signal: AbortSignal) => Promise<Api.Tags>} */
export const pageOfTags = (filter, size, signal) => fullPage((query) => listTags(query, signal), "tags", filter, size);
