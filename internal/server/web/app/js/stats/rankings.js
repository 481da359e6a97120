// A workspace's most clicked links, campaigns and destinations, and its visitors' systems.

import { h } from "../lib/dom.js";
import { campaignPage, linkPage, shortName, withoutScheme } from "../lib/urls.js";
import { card, hint } from "../ui/layout.js";
import { mainBreakdowns, rankingRow, rankingTable } from "./breakdown.js";

/** @type {(stats: Api.Stats, expanded: Set<string>) => Child} */
export function rankings(stats, expanded) {
  const { topLinks, topTags, approximate, clicks: total } = stats;
  const links = (topLinks ?? []).map((link) => {
    const about = link.title || withoutScheme(link.longUrl);
    const name = h("span", { class: "one-line", title: about },
      h("a", { href: linkPage(link) }, shortName(link)), " ", h("bdi", { class: "hint" }, about));
    return rankingRow(name, link.clicks, total);
  });
  const campaigns = (topTags ?? []).map(({ name, clicks }) =>
    rankingRow(h("span", { class: "one-line", title: name }, h("a", { href: campaignPage(name) }, name)), clicks, total));
  return [
    h("div", { class: "breakdowns" }, ranking("Top links", "Link", links), ranking("Top campaigns", "Campaign", campaigns)),
    approximate && hint("These rankings are approximate: an entry may be missing, although each count is exact."),
    mainBreakdowns(stats, expanded),
  ];
}

/** @type {(title: string, column: string, rows: HTMLElement[]) => HTMLElement} */
const ranking = (title, column, rows) =>
  card(title, rows.length ? rankingTable(title, column, h("tbody", {}, rows)) : hint("None in this period."));
