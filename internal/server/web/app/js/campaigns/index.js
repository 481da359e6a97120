// All campaigns: search and paging, each kept in the address, and the way to start one.

import { Problem, withQuery } from "../api/http.js";
import { can } from "../api/session.js";
import { pageOfTags } from "../api/tags.js";
import { h } from "../lib/dom.js";
import { count, date, dateTime, number, percent } from "../lib/format.js";
import { go } from "../lib/navigation.js";
import { recentCampaigns } from "../lib/preferences.js";
import { campaignPage } from "../lib/urls.js";
import { LIST_IS_STALE, tagList } from "../links/parts.js";
import { linkButton, submitButton } from "../ui/buttons.js";
import { field, form, input } from "../ui/form.js";
import { bar, card, pageHeader, sectionHeader, table } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty, note } from "../ui/states.js";
import { suggestTags } from "../ui/tag-suggestions.js";

const PAGE_SIZE = 25;

/** @param {Visit} visit */
export function campaignsPage(visit) {
  const { session } = visit;
  const opened = recentCampaigns(session.workspace);
  return [
    pageHeader("Campaigns", "A campaign is all the links with one tag: counted together, and changed together."),
    h("div", { class: "card" }, openForm(session)),
    can(session, "read") ? campaignList(visit) : opened.length > 0 && card("Opened lately", tagList(opened)),
  ];
}

/** @param {Api.Session} session */
function openForm(session) {
  const name = input("tag", { required: true, placeholder: "spring-sale" });
  if (can(session, "read")) suggestTags(name);

  function open() {
    const tag = name.value.trim();
    if (!tag || new TextEncoder().encode(tag).length > 64) throw new Problem(422, "tag: give a tag of 1 to 64 bytes");
    go(campaignPage(tag));
  }

  const hint = can(session, "write") ? "Name any tag. A new one starts a campaign." : "Name any tag of this workspace.";
  return form(open, h("div", { class: "filters" }, field("Campaign tag", name, hint), submitButton("Open")));
}

/** @param {Visit} visit */
function campaignList(visit) {
  const { session, query, signal } = visit;
  let q = query.get("q") ?? "";
  const search = input("q", { type: "search", value: q, maxlength: 256, placeholder: "Part of a name" });
  const announcement = h("p", { class: "unseen", role: "status" });

  /** @type {(page: Api.Tags, nothing: Child) => Child} */
  function draw({ tags, incomplete }, nothing) {
    const shown = `${count(tags.length, "campaign")} shown`;
    if (announcement.textContent !== shown) announcement.textContent = shown;
    return [
      incomplete && note("warn", "A region does not answer, so campaigns made there may be missing."),
      tags.length ? campaignTable(tags) : nothing || noCampaigns(q),
    ];
  }

  const results = pagedList(visit, {
    noun: "campaign",
    address: (cursor) => withQuery("/-/campaigns", { q, cursor, workspace: session.workspace }),
    get: (cursor) => pageOfTags({ q, cursor }, PAGE_SIZE, signal),
    size: ({ tags }) => tags.length,
    draw,
  });

  function apply() {
    q = search.value.trim();
    results.restart();
  }

  const filters = form(apply,
    h("div", { class: "filters" }, field("Search campaigns", search), submitButton("Search", { icon: "search" })));
  filters.role = "search";
  return h("section", { class: "stack" },
    sectionHeader("All campaigns"),
    filters,
    results.keepFresh(LIST_IS_STALE),
    h("div", { class: "card flush" }, results.element, announcement));
}

/** @param {string} q */
function noCampaigns(q) {
  if (q) {
    const action = linkButton("Clear the search", "/-/campaigns");
    return empty({ icon: "search", title: "No campaigns match", text: "Try fewer letters, or one word of the name.", action });
  }
  return empty({ icon: "send", title: "No campaigns yet", text: "Give a link a tag, or name a campaign above and upload its recipients." });
}

/** @param {Api.Tag[]} tags */
function campaignTable(tags) {
  /** @param {Api.Tag} tag */
  const clicked = ({ clickedLinks, links }) =>
    h("span", { class: "share", title: `${number(clickedLinks)} of ${count(links, "link")}` },
      h("strong", {}, percent(clickedLinks / links)),
      bar(clickedLinks / links));
  /** @param {Api.Tag} tag */
  const used = ({ lastUsedAt }) => h("time", { class: "muted", datetime: lastUsedAt, title: dateTime(lastUsedAt) }, date(lastUsedAt));
  return table("Campaigns", [
    { label: "Campaign", kind: "lead", cell: ({ name }) => h("a", { class: "campaign-name", href: campaignPage(name) }, name) },
    { label: "Links", kind: "number", cell: ({ links }) => number(links) },
    { label: "Clicks", kind: "number", cell: ({ clicks }) => number(clicks) },
    { label: "Clicked", kind: "number", cell: clicked },
    { label: "Last used", kind: "tight", cell: used },
  ], tags);
}
