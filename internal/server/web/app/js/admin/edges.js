// The edges in front of the server, for the Cluster page.

import { h } from "../lib/dom.js";
import { bytes, capitalized, count, number, percent } from "../lib/format.js";
import { badge, hint, sectionHeader, table } from "../ui/layout.js";
import { note } from "../ui/states.js";

/** @type {Record<Api.Edge["state"], "good" | "warn" | "bad">} */
const TONES = { current: "good", lagging: "warn", silent: "bad" };

/** @param {Api.RingNode | Api.Edge} server */
export const cacheCell = ({ cacheLinks, cacheBytes, cacheLimitBytes }) =>
  h("div", {}, count(cacheLinks, "link"),
    cacheLimitBytes > 0 && hint(`${percent(cacheBytes / cacheLimitBytes)} of ${bytes(cacheLimitBytes)}`));

/** @type {(stale: boolean, healthy: boolean) => HTMLElement} */
export function healthBadge(stale, healthy) {
  if (stale) return badge("Health unknown", "warn");
  return healthy ? badge("Healthy", "good") : badge("Needs attention", "bad");
}

/** @param {number} seconds */
const lag = (seconds) => (seconds < 120 ? `${number(seconds)} s` : `${number(Math.round(seconds / 60))} min`);

/**
 * @param {Api.Edge[]} edges
 * @param {boolean} stale whether the server has stopped answering, so that nothing is known of the edges' health
 */
export const edgesCard = (edges, stale) =>
  h("section", { class: `card stack ${stale ? "stale" : ""}` },
    sectionHeader("Edges", healthBadge(stale, edges.every((edge) => edge.state === "current"))),
    hint("They serve links near the visitors. Lag is the time since an edge was known to have every change."),
    edges.some((edge) => edge.state === "silent") && note("warn",
      "A silent edge has died, is cut off, or its key is refused. It is listed for an hour, with the figures that it last gave."),
    table("Edges", [
      { label: "Edge", kind: "lead", cell: (edge) => [h("strong", {}, edge.name), hint(edge.host), hint(`Version ${edge.version}`)] },
      { label: "Health", kind: "tight", cell: (edge) => (stale ? badge("Unknown") : badge(capitalized(edge.state), TONES[edge.state])) },
      { label: "Follows", kind: "tight", cell: (edge) => edge.region },
      { label: "Lag", kind: "number", cell: (edge) => (stale ? "Unknown" : lag(edge.lagSeconds)) },
      { label: "Hit rate", kind: "number", cell: (edge) => percent(edge.hitRate) },
      { label: "Cache", kind: "number", cell: cacheCell },
      { label: "Clicks waiting", kind: "number", cell: (edge) => number(edge.waitingClicks) },
    ], edges));
