// Calls to the JSON API, their failures, and the app's one retry policy.

import { inWords } from "./words.js";
import { currentWorkspace } from "./workspace.js";

/** A failure that the reader can be told of. */
export class Problem extends Error {
  /**
   * @param {number} status 0 if no answer came
   * @param {string} detail starts with "name: " if it is about one field
   * @param {object} [more]
   * @param {number} [more.retryAfter] in seconds
   * @param {string} [more.reason] set for a cause that the app can act on
   * @param {string} [more.workspace] where the link is, with the reason "other-workspace"
   */
  constructor(status, detail, { retryAfter = 0, reason = "", workspace = "" } = {}) {
    super(detail);
    this.status = status;
    this.retryAfter = retryAfter;
    this.reason = reason;
    this.workspace = workspace;
  }

  /** Whether the same call may well succeed soon. A monthly quota will not. */
  get transient() {
    if (this.reason === "read-only") return false;
    return [0, 502, 503, 504].includes(this.status) || (this.status === 429 && this.retryAfter <= 60);
  }
}

/** @type {(error: unknown, ...statuses: number[]) => boolean} */
export const hasStatus = (error, ...statuses) => error instanceof Problem && statuses.includes(error.status);

/**
 * Words a failure. One that is not the API's is a fault in the app, and goes to the console too.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof Problem) return inWords(error.message);
  if (error instanceof DOMException && error.name === "AbortError") return "Stopped.";
  reportError(error);
  return "Something went wrong in the app. Reload the page and try again.";
}

let refused = () => {};

/** @param {() => void} handler runs when the API refuses the cookie, its access or all writes, so that the session may have changed */
export function onRefused(handler) {
  refused = handler;
}

/**
 * Adds the values that are set to a path. A code or tag with / or \ in it moves to ?name=,
 * because some proxies, such as Envoy Gateway, unescape those in a path.
 * @param {string} path
 * @param {Query} [query]
 */
export function withQuery(path, query = {}) {
  const segments = path.split("/");
  const slashed = segments.find((segment) => /%2F|%5C/.test(segment));
  const safePath = segments.map((segment) => (segment === slashed ? "-" : segment)).join("/");
  const values = slashed ? { ...query, name: decodeURIComponent(slashed) } : query;
  const given = Object.entries(values).flatMap(([name, value]) => [value].flat().filter(Boolean).map((each) => [name, String(each)]));
  return given.length ? `${safePath}?${new URLSearchParams(given)}` : safePath;
}

/**
 * The address of an image or a download, which can carry no header.
 * @type {(path: string, query?: Query) => string}
 */
export const fileUrl = (path, query) => withQuery(path, { ...query, workspace: currentWorkspace() });

/** Seconds to wait for an answer. The server gives up on a call after 25, not counting the time that its body takes to travel. */
export const TIMEOUTS = { usual: 30, bulk: 60 };

/**
 * @typedef {object} Options
 * @property {Query} [query]
 * @property {object} [json]
 * @property {Record<string, string>} [headers]
 * @property {string} [ifMatch] the etag of what the reader saw; the call fails with 412 if that has changed
 * @property {string | null} [workspace] this window's if absent; null names none
 * @property {number} [timeout] in seconds
 * @property {boolean} [readOnly] marks a POST that changes nothing
 * @property {AbortSignal} [signal]
 */

/** @type {(options: Options) => Record<string, string>} */
export const headersOf = ({ json, ifMatch, workspace = currentWorkspace(), headers }) => ({
  "X-Ringlet-CSRF": "1",
  // No real name needs escaping, but one from a mistyped address may not fit in a header.
  ...(workspace && { "X-Ringlet-Workspace": encodeURIComponent(workspace) }),
  ...(json && { "Content-Type": "application/json" }),
  ...(ifMatch && { "If-Match": ifMatch }),
  ...headers,
});

/**
 * Makes a call, and gives its answer as text.
 * @type {(method: string, path: string, options?: Options) => Promise<{status: number, headers: Headers, text: string}>}
 */
export async function exchange(method, path, options = {}) {
  const { query, json, timeout = TIMEOUTS.usual, signal } = options;
  const dryRun = options.readOnly || query?.dryRun || (json && "dryRun" in json && json.dryRun);
  const advice = method === "GET" || dryRun ? "Try again in a moment." : "This may still have been done, so check before you try again.";
  const deadline = AbortSignal.timeout(timeout * 1000);
  let response, text;
  try {
    response = await fetch(withQuery(path, query), {
      method,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      cache: "no-store",
      body: json && JSON.stringify(json),
      headers: headersOf(options),
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new Problem(0, `The server did not answer${deadline.aborted ? " in time" : ", or you are offline"}. ${advice}`);
  }
  const { ok, status, headers } = response;
  if (ok) return { status, headers, text };
  throw refusal(status, text, advice, Number(headers.get("Retry-After")) || 0);
}

/**
 * The failure that an answer reports. The advice is given if the answer has no words of its own.
 * @type {(status: number, text: string, advice: string, retryAfter?: number) => Problem}
 */
export function refusal(status, text, advice, retryAfter) {
  const { detail = `The server answered with status ${status}. ${advice}`, reason, workspace } = problemIn(text);
  if (status === 401 || status === 403 || reason === "read-only") refused();
  return new Problem(status, detail, { retryAfter, reason, workspace });
}

/**
 * Makes a call whose answer is JSON, or empty.
 * @type {<T>(method: string, path: string, options?: Options) => Promise<T>}
 */
export async function call(method, path, options) {
  const { text } = await exchange(method, path, options);
  return JSON.parse(text || "null");
}

/**
 * A proxy in front of the API sends errors that are not JSON.
 * @type {(text: string) => {detail?: string, reason?: string, workspace?: string}}
 */
function problemIn(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

const ATTEMPTS = 6;

/**
 * Rejects when the signal fires.
 * @type {(seconds: number, signal: AbortSignal) => Promise<void>}
 */
export function pause(seconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop);
    setTimeout(() => {
      signal.removeEventListener("abort", stop);
      resolve();
    }, seconds * 1000);
  });
}

/**
 * Repeats a call that is safe to repeat, through rate limits and short outages.
 * @type {<T>(attempt: () => Promise<T>, signal: AbortSignal, waiting?: (seconds: number) => void) => Promise<T>}
 */
export async function retry(attempt, signal, waiting) {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Problem && error.transient) || tries === ATTEMPTS) throw error;
      const seconds = Math.max(error.retryAfter, 2 ** (tries - 1));
      waiting?.(seconds);
      await pause(seconds, signal);
    }
  }
}
