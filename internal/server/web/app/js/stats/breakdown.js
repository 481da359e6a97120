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

const TABLES = /** @type {const} */ ([
  { dimension: "countries", title: "Countries", column: "Country", label: country },
  { dimension: "referrers", title: "Referrers", column: "Referrer", label: asGiven },
  { dimension: "devices", title: "Devices", column: "Device", label: device },
  { dimension: "browsers", title: "Browsers", column: "Browser", label: capitalized },
  { dimension: "regions", title: "Serving regions", column: "Region", label: asGiven },
]);

/**
 * @param {Api.Stats} stats
 * @param {Set<string>} expanded the parts that the reader has opened, which outlast a refresh
 */
export const breakdowns = (stats, expanded) => h("div", { class: "breakdowns" }, TABLES.map((table) => breakdown(table, stats, expanded)));

/** @type {(table: typeof TABLES[number], stats: Api.Stats, expanded: Set<string>) => HTMLElement} */
function breakdown({ dimension, title, column, label }, stats, expanded) {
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
    fill(body, shares.slice(0, all ? undefined : SHOWN).map(({ name, clicks }) =>
      rankingRow(h("span", { class: "one-line", title: label(name) }, label(name)), clicks, stats.clicks)));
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
