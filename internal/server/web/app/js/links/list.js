// All links: search, filters and paging, each kept in the address.

import { withQuery } from "../api/http.js";
import { pageOfLinks } from "../api/links.js";
import { can } from "../api/session.js";
import { h } from "../lib/dom.js";
import { count, timeZone } from "../lib/format.js";
import { campaignPage } from "../lib/urls.js";
import { linkButton } from "../ui/buttons.js";
import { pageHeader } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty, note } from "../ui/states.js";
import { linkFilters } from "./filters.js";
import { incompleteNote, linkTable, LIST_IS_STALE } from "./parts.js";
import { unlistedNote } from "./unlisted.js";

const PAGE_SIZE = 25;
const GAVE_UP = "So few links match that the search stopped before the oldest. Choose Older to go on, or add a word, a tag or a date.";

/** @param {Visit} visit */
export function listPage(visit) {
  const { session, signal } = visit;
  const filters = linkFilters(visit, apply);
  let filter = filters.initial;
  const announcement = h("p", { class: "unseen", role: "status" });
  const newLink = () => can(session, "write") && linkButton("New link", "/-/", { icon: "plus", kind: "primary" });

  /** @type {(page: Api.LinkPage, nothing: Child) => Child} */
  function draw({ links, incomplete, unlisted, gaveUp }, nothing) {
    const shown = `${count(links.length, "link")} shown`;
    if (announcement.textContent !== shown) announcement.textContent = shown;
    return [
      incomplete && incompleteNote(),
      gaveUp && note("warn", GAVE_UP),
      unlisted?.map((link) => unlistedNote(link, session)),
      links.length ? linkTable(links, { tagHref: (name) => withQuery("/-/links", { tag: name }) }) : nothing || noLinks(),
    ];
  }

  function noLinks() {
    if (!Object.values(filter).some(Boolean)) {
      const others = session.operator && [
        " Others have their own: see ", h("a", { href: "/-/workspaces" }, "all workspaces"), ", or search for a short link of any.",
      ];
      const text = [`Every link of the workspace ${session.workspace} will be listed here, with its clicks.`, others];
      return empty({ icon: "link", title: `No links yet in ${session.workspace}`, text, action: newLink() });
    }
    const text = "Search finds the starts of words in titles, aliases, tags and destinations. "
      + "A recipient’s link is found by its short link, ref, tag or host, or by whole words of its title.";
    return empty({ icon: "search", title: "No links match", text, action: linkButton("Clear the search", "/-/links") });
  }

  const results = pagedList(visit, {
    noun: "link",
    address: (cursor) => withQuery("/-/links", { ...filter, cursor, workspace: session.workspace }),
    get: (cursor) => pageOfLinks({ ...filter, tz: timeZone, cursor }, PAGE_SIZE, signal),
    size: ({ links }) => links.length,
    draw,
    control: () => filter.tag && linkButton("Open campaign", campaignPage(filter.tag), { icon: "chart", kind: "quiet" }),
  });

  /** @param {Record<string, string>} chosen */
  function apply(chosen) {
    filter = chosen;
    results.restart();
  }

  return [
    pageHeader("Links", "Clicks count people. Bots and link previews are kept apart.", newLink()),
    filters.element,
    results.keepFresh(LIST_IS_STALE),
    h("div", { class: "card flush" }, results.element, announcement),
  ];
}
