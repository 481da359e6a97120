// The clicks of a link, a campaign or a workspace, kept up to date while the page is open.

import { h } from "../lib/dom.js";
import { capitalized, count, dateTime, number, percent, rate, zoneName } from "../lib/format.js";
import { disclosure } from "../ui/form.js";
import { figures, hint, sectionHeader, table } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { breakdowns } from "./breakdown.js";
import { rangePicker } from "./range.js";
import { pointsOf, timeline } from "./timeline.js";

/**
 * @param {Visit} visit
 * @param {(range: Query) => Promise<Api.Stats>} get
 * @param {object} [parts]
 * @param {(stats: Api.Stats) => Child} [parts.instead] gives what stands in for the charts, if anything does
 * @param {(stats: Api.Stats, expanded: Set<string>) => Child} [parts.details] gives what follows the charts, if there are clicks
 */
export function statsPanel({ query, signal }, get, { instead, details = breakdowns } = {}) {
  /** @type {Set<string>} */
  const expanded = new Set();
  const place = { label: "" };
  const range = rangePicker(query, () => charts.reload());
  const charts = loaded(signal, () => get(range.query()), (stats) =>
    instead?.(stats) || [overview(stats, expanded, place), stats.clicks > 0 && details(stats, expanded)]);
  const stale = charts.keepFresh("These figures could not be refreshed, and may be out of date.");
  return h("section", { class: "stack stats" }, sectionHeader("Clicks", range.buttons), range.custom, stale, charts.element);
}

/** @type {(stats: Api.Stats, expanded: Set<string>, place: {label: string}) => Child} */
function overview(stats, expanded, place) {
  const { unit, points } = pointsOf(stats);
  const any = stats.clicks + stats.bots > 0 && points.length > 0;
  const peak = stats.clicks > 0 && points.length > 0 && points.reduce((best, point) => (point.clicks > best.clicks ? point : best));
  const ofTag = typeof stats.links === "number";
  const totals = figures([
    ["Clicks by people", number(stats.clicks), ofTag ? `${number(stats.totalClicks)} in all time` : "In this period"],
    ["Bots and previews", number(stats.bots), any ? `${percent(stats.bots / (stats.clicks + stats.bots))} of visits` : "Counted apart"],
    peak ? [`Best ${unit}`, peak.tick, count(peak.clicks, "click")] : [`Best ${unit}`, "–", "No clicks"],
    ofTag
      ? ["Links", number(stats.links ?? 0), "With this tag"]
      : ["All time", number(stats.totalClicks), `And ${count(stats.totalBots, "bot")}`],
    ofTag && ["Links clicked", number(stats.clickedLinks ?? 0), `${clickRate(stats)} of them, in all time`],
    Boolean(stats.importedClicks) && ["Imported clicks", number(stats.importedClicks ?? 0), "Not in the other figures"],
  ]);
  const chart = any && h("div", { class: "chart stack" },
    timeline(points, place),
    h("div", { class: "chart-footer" }, asTable(points, unit, expanded), hint(`By ${unit}, in ${zoneName}`)));
  return [
    h("div", { class: "card flush" }, totals, chart || nothing(stats)),
    stats.countedSince && hint(`Clicks from before ${dateTime(stats.countedSince)} are only on the page of each link and campaign.`),
  ];
}

/**
 * The share of a campaign's links that a person has opened.
 * @type {(stats: Api.Stats) => string}
 */
export const clickRate = ({ links, clickedLinks }) => rate(links ? (clickedLinks ?? 0) / links : 0);

/** @param {Api.Stats} stats */
const nothing = (stats) =>
  empty(stats.totalClicks + stats.totalBots > 0
    ? { icon: "chart", title: "No clicks in this period", text: "Choose a longer one to see earlier clicks." }
    : { icon: "chart", title: "No clicks yet", text: "They appear here by themselves, a few seconds after they happen." });

/** @type {(points: Point[], unit: string, expanded: Set<string>) => HTMLElement} */
function asTable(points, unit, expanded) {
  const rows = table("Clicks over time", [
    { label: capitalized(unit), kind: "lead", cell: (point) => point.label },
    { label: "People", kind: "number", cell: (point) => number(point.clicks) },
    { label: "Bots", kind: "number", cell: (point) => number(point.bots) },
  ], points);
  const details = disclosure("Show as a table", rows);
  details.open = expanded.has("table");
  details.addEventListener("toggle", () => (details.open ? expanded.add("table") : expanded.delete("table")));
  return details;
}
