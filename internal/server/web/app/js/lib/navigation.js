// Changes of address, for pages to ask for and the router to carry out.

import { withQuery } from "../api/http.js";

/**
 * Shows another page.
 * @type {(url: string, how?: "pushState" | "replaceState") => void}
 */
export function go(url, how = "pushState") {
  const from = how === "pushState" ? location.pathname + location.search : history.state?.from;
  history[how]({ from }, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * The address of a page, with the search that it had if the reader came here from it.
 * @type {(path: string) => string}
 */
export const previousPage = (path) => (history.state?.from?.startsWith(`${path}?`) ? history.state.from : path);

/**
 * Keeps a choice in this page's address. An empty value removes its parameter.
 * @param {Query} values
 */
export function keepInAddress(values) {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  history.replaceState(history.state, "", withQuery(location.pathname, { ...query, ...values }));
}

let running = 0;
let runningAt = "";

/** The address of the page whose work would stop if the reader left it, or "". */
export const busyPage = () => (running > 0 ? runningAt : "");

/**
 * Until the work ends, leaving the page needs a confirmation.
 * @type {<T>(work: Promise<T>) => Promise<T>}
 */
export function warnOnLeave(work) {
  running++;
  runningAt = location.href;
  return work.finally(() => running--);
}
