// All links: search, a tag filter and paging, each kept in the address.

import { withQuery } from "../api/http.js";
import { pageOfLinks } from "../api/links.js";
import { can } from "../api/session.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { campaignPage } from "../lib/urls.js";
import { linkButton, submitButton } from "../ui/buttons.js";
import { field, form, input } from "../ui/form.js";
import { pageHeader } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty } from "../ui/states.js";
import { suggestTags } from "../ui/tag-suggestions.js";
import { incompleteNote, linkTable, LIST_IS_STALE } from "./parts.js";
import { unlistedNote } from "./unlisted.js";

const PAGE_SIZE = 25;

/** @param {Visit} visit */
export function listPage(visit) {
  const { session, query, signal } = visit;
  let filter = { q: query.get("q") ?? "", tag: query.get("tag") ?? "" };
  const search = input("q", { type: "search", value: filter.q, placeholder: "Short link, title word, host or ref" });
  const tag = suggestTags(input("tag", { type: "search", value: filter.tag, placeholder: "Any tag" }));
  const announcement = h("p", { class: "unseen", role: "status" });
  const newLink = () => can(session, "write") && linkButton("New link", "/-/", { icon: "plus", kind: "primary" });

  /** @type {(page: Api.LinkPage, nothing: Child) => Child} */
  function draw({ links, incomplete, unlisted }, nothing) {
    const shown = `${count(links.length, "link")} shown`;
    if (announcement.textContent !== shown) announcement.textContent = shown;
    return [
      incomplete && incompleteNote(),
      unlisted?.map((link) => unlistedNote(link, session)),
      links.length ? linkTable(links, { tagHref: (name) => withQuery("/-/links", { tag: name }) }) : nothing || noLinks(),
    ];
  }

  function noLinks() {
    if (!filter.q && !filter.tag) {
      const others = session.operator && [
        " Others have their own: see ", h("a", { href: "/-/workspaces" }, "all workspaces"), ", or search for a short link of any.",
      ];
      const text = [`Every link of the workspace ${session.workspace} will be listed here, with its clicks.`, others];
      return empty({ icon: "link", title: `No links yet in ${session.workspace}`, text, action: newLink() });
    }
    const text = "Search matches a whole code, ref, tag, destination or host, or whole words of a title.";
    return empty({ icon: "search", title: "No links match", text, action: linkButton("Clear the search", "/-/links") });
  }

  const results = pagedList(visit, {
    noun: "link",
    address: (cursor) => withQuery("/-/links", { ...filter, cursor, workspace: session.workspace }),
    get: (cursor) => pageOfLinks({ ...filter, cursor }, PAGE_SIZE, signal),
    size: ({ links }) => links.length,
    draw,
    control: () => filter.tag && linkButton("Open campaign", campaignPage(filter.tag), { icon: "chart", kind: "quiet" }),
  });

  function apply() {
    filter = { q: search.value.trim(), tag: tag.value.trim() };
    results.restart();
  }

  const filters = form(apply,
    h("div", { class: "filters" }, field("Search", search), field("Tag", tag), submitButton("Search", { icon: "search" })));
  filters.role = "search";
  return [
    pageHeader("Links", "Clicks count people. Bots and link previews are kept apart.", newLink()),
    filters,
    results.keepFresh(LIST_IS_STALE),
    h("div", { class: "card flush" }, results.element, announcement),
  ];
}
