// Who the clicks came from: ranked tables with a bar in each row.

import { fill, h } from "../lib/dom.js";
import { capitalized, number, percent } from "../lib/format.js";
import { button } from "../ui/buttons.js";
import { bar, card, hint } from "../ui/layout.js";

const SHOWN = 6;
const countryNames = new Intl.DisplayNames(["en"], { type: "region" });

/** @type {(name: string) => string} */
const asGiven = (name) => (["direct", "other", "unknown"].includes(name) ? capitalized(name) : name);

/** @type {(code: string) => string} */
const country = (code) => (/^[A-Z]{2}$/.test(code) && countryNames.of(code)) || asGiven(code);

/** @type {(name: string) => string} */
const device = (name) => (name === "tv" ? "TV" : capitalized(name));

/** @type {(name: string) => string} */
const system = (name) => ({ ios: "iOS", macos: "macOS", chromeos: "ChromeOS" })[name] ?? capitalized(name);

/** @type {(name: string) => Child} */
const oneLine = (name) => h("span", { class: "one-line", title: name }, name);

/**
 * A long URL loses its middle, since the sides of a split may differ only at the end.
 * @type {(url: string) => Child}
 */
const wrapped = (url) => h("bdi", { dir: "ltr", title: url }, url.length > 160 ? `${url.slice(0, 100)}…${url.slice(-50)}` : url);

/**
 * @typedef {object} Breakdown
 * @property {"countries" | "referrers" | "devices" | "systems" | "browsers" | "regions" | "destinations"} dimension
 * @property {string} title
 * @property {string} column
 * @property {(name: string) => string} label
 * @property {(label: string) => Child} [cell]
 */

/** @type {Breakdown} */
const BY_SYSTEM = { dimension: "systems", title: "Systems", column: "System", label: system };

/** @type {Breakdown} */
const BY_DESTINATION = { dimension: "destinations", title: "Destinations", column: "Destination", label: asGiven, cell: wrapped };

/** @type {Breakdown[]} */
const TABLES = [
  { dimension: "countries", title: "Countries", column: "Country", label: country },
  { dimension: "referrers", title: "Referrers", column: "Referrer", label: asGiven },
  { dimension: "devices", title: "Devices", column: "Device", label: device },
  BY_SYSTEM,
  { dimension: "browsers", title: "Browsers", column: "Browser", label: capitalized },
  { dimension: "regions", title: "Serving regions", column: "Region", label: asGiven },
];

/**
 * @param {Api.Stats} stats
 * @param {Set<string>} expanded the parts that the reader has opened, which outlast a refresh
 */
export const breakdowns = (stats, expanded) => [
  severalDestinations(stats) && h("div", { class: "breakdowns" }, breakdown(BY_DESTINATION, stats, expanded)),
  h("div", { class: "breakdowns" }, TABLES.map((table) => breakdown(table, stats, expanded))),
];

/**
 * The few breakdowns that a workspace's page has room for.
 * @type {(stats: Api.Stats, expanded: Set<string>) => HTMLElement}
 */
export const mainBreakdowns = (stats, expanded) =>
  h("div", { class: "breakdowns" },
    severalDestinations(stats) && breakdown(BY_DESTINATION, stats, expanded), breakdown(BY_SYSTEM, stats, expanded));

/** @param {Api.Stats} stats */
const severalDestinations = (stats) => stats.destinations.filter(({ name }) => name !== "other" && name !== "unknown").length > 1;

/** @type {(table: Breakdown, stats: Api.Stats, expanded: Set<string>) => HTMLElement} */
function breakdown({ dimension, title, column, label, cell = oneLine }, stats, expanded) {
  const shares = stats[dimension];
  const body = h("tbody");
  const more = button("", toggle, { kind: "quiet" });

  function toggle() {
    if (!expanded.delete(dimension)) expanded.add(dimension);
    draw();
  }

  function draw() {
    const all = expanded.has(dimension);
    fill(more, all ? "Show fewer" : `Show all ${shares.length}`, h("span", { class: "unseen" }, ` ${dimension}`));
    fill(body, shares.slice(0, all ? undefined : SHOWN).map(({ name, clicks }) => rankingRow(cell(label(name)), clicks, stats.clicks)));
  }

  draw();
  return card(title, rankingTable(title, column, body), shares.length > SHOWN && more, dimension === "countries" && countryCredit());
}

/** The licence of the built-in countries asks for these words wherever its data is shown. */
const countryCredit = () =>
  hint("This site or product includes IP2Location LITE data available from ",
    h("a", { href: "https://www.ip2location.com", target: "_blank", rel: "noopener noreferrer" }, "www.ip2location.com"), ".");

/** @type {(name: Child, clicks: number, total: number) => HTMLElement} */
export const rankingRow = (name, clicks, total) =>
  h("tr", {},
    h("th", { scope: "row" }, name, bar(clicks / total)),
    h("td", {}, number(clicks)),
    h("td", { class: "muted" }, percent(clicks / total)));

/** @type {(title: string, column: string, body: HTMLElement) => HTMLElement} */
export const rankingTable = (title, column, body) =>
  h("table", { class: "ranking", "aria-label": title },
    h("thead", { class: "unseen" }, h("tr", {}, [column, "Clicks", "Share"].map((text) => h("th", { scope: "col" }, text)))),
    body);
