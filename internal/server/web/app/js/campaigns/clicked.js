// Who clicked and who did not: how many, and the campaign's links by ref, on screen and as a file.

import { withQuery } from "../api/http.js";
import { clicksUrl, pageOfLinks, tagTotals } from "../api/links.js";
import { h } from "../lib/dom.js";
import { dateTime, number } from "../lib/format.js";
import { campaignPath, linkPage, shortName } from "../lib/urls.js";
import { incompleteNote, LIST_IS_STALE } from "../links/parts.js";
import { clickRate } from "../stats/panel.js";
import { downloadButton } from "../ui/buttons.js";
import { segmented } from "../ui/form.js";
import { figures, table } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";

const PAGE_SIZE = 50;

const LABELS = { everyone: "Everyone", clicked: "Clicked", "not-clicked": "Did not click" };

/** @type {Record<string, {clicked: string, none: string, text: string}>} */
const FILTERS = {
  everyone: { clicked: "", none: "No links yet", text: "Each link of this campaign will be listed here, with its ref." },
  clicked: { clicked: "true", none: "Nobody has clicked yet", text: "A click shows within a minute. Bots and previews do not count." },
  "not-clicked": { clicked: "false", none: "Nobody to show", text: "This campaign has no link that is still to be clicked." },
};

/** @param {Visit} visit */
export function clickedTab(visit) {
  const { session, params: [tag], query, signal } = visit;
  let show = Object.keys(FILTERS).find((name) => name === query.get("show")) ?? "everyone";
  const download = downloadButton("Download CSV", clicksUrl(tag, FILTERS[show].clicked));
  const totals = loaded(signal, () => tagTotals(tag, signal).then(totalsOf), figures);
  const list = pagedList(visit, {
    noun: "recipient",
    address: (cursor) => withQuery(campaignPath(tag, "clicked"), { show, cursor, workspace: session.workspace }),
    get: (cursor) => pageOfLinks({ tag, clicked: FILTERS[show].clicked, cursor }, PAGE_SIZE, signal),
    size: ({ links }) => links.length,
    draw: ({ links, incomplete }, nothing) => [
      incomplete && incompleteNote(),
      links.length ? recipientTable(links) : nothing || empty({ icon: "search", title: FILTERS[show].none, text: FILTERS[show].text }),
    ],
  });

  /** @param {string} chosen */
  function choose(chosen) {
    show = chosen;
    download.href = clicksUrl(tag, FILTERS[show].clicked);
    list.restart();
  }

  return [
    totals.keepFresh("These figures could not be refreshed, and may be out of date."),
    h("div", { class: "card" }, totals.element),
    h("div", { class: "section-header" }, segmented("Show", LABELS, show, choose), download),
    list.keepFresh(LIST_IS_STALE),
    h("div", { class: "card flush" }, list.element),
  ];
}

/** @type {(stats: Api.Stats) => Parameters<typeof figures>[0]} */
function totalsOf(stats) {
  const links = stats.links ?? 0;
  const clicked = stats.clickedLinks ?? 0;
  return [
    ["Clicked", number(clicked), `Of ${number(links)}`],
    ["Click rate", clickRate(stats)],
    ["Did not click", number(Math.max(0, links - clicked))],
    ["Clicks by people", number(stats.totalClicks), "In all time"],
    Boolean(stats.importedClicks) && ["Imported clicks", number(stats.importedClicks ?? 0), "Not in the other figures"],
  ];
}

/** @type {(time?: string | null) => Child} */
const clickTime = (time) => time && h("time", { datetime: time }, dateTime(time));

/** @param {Api.Link[]} links */
function recipientTable(links) {
  const anyClicked = links.some((link) => link.lastClickAt);
  return table("Recipients", [
    { label: "Ref", cell: (link) => (link.ref ? h("strong", {}, link.ref) : h("span", { class: "muted" }, "No ref")) },
    { label: "Link", cell: (link) => h("a", { href: linkPage(link) }, shortName(link)) },
    anyClicked && { label: "First click", kind: "tight", cell: (link) => clickTime(link.firstClickAt) },
    anyClicked && { label: "Last click", kind: "tight", cell: (link) => clickTime(link.lastClickAt) },
    { label: "Clicks", kind: "number", cell: (link) => number(link.clicks ?? 0) },
    links.some((link) => link.importedClicks) && { label: "Imported", kind: "number", cell: (link) => number(link.importedClicks ?? 0) },
  ], links);
}
