// One campaign: its heading, and a tab for each thing that the key may do with it.

import { withQuery } from "../api/http.js";
import { tagStats } from "../api/links.js";
import { can } from "../api/session.js";
import { jobList } from "../jobs/list.js";
import { recentJobs } from "../jobs/recent.js";
import { h } from "../lib/dom.js";
import { noteCampaign } from "../lib/preferences.js";
import { campaignPage as address } from "../lib/urls.js";
import { statsPanel } from "../stats/panel.js";
import { button, linkButton } from "../ui/buttons.js";
import { backLink, pageHeader } from "../ui/layout.js";
import { empty, notAllowed, notFound } from "../ui/states.js";
import { uploadTab } from "../upload/tab.js";
import { clickedTab } from "./clicked.js";
import { deleteDialog } from "./delete.js";
import { edgesTab, hasEdges } from "./edges.js";
import { moveTab } from "./move.js";
import { retargetTab } from "./retarget.js";

/** @type {{path: string, label: string, needs: (Api.Scope | "operator")[], draw: (visit: Visit) => Child | Promise<Child>}[]} */
const TABS = [
  { path: "", label: "Overview", needs: ["read"], draw: overviewTab },
  { path: "clicked", label: "Who clicked", needs: ["read"], draw: clickedTab },
  { path: "upload", label: "Upload", needs: ["write"], draw: uploadTab },
  { path: "retarget", label: "Retarget", needs: ["read", "write"], draw: retargetTab },
  { path: "jobs", label: "Jobs", needs: ["read"], draw: (visit) => jobList(visit, visit.params[0]) },
  { path: "move", label: "Move", needs: ["operator"], draw: moveTab },
  { path: "edges", label: "Edges", needs: [], draw: edgesTab },
];

/** @param {Visit} visit */
export async function campaignPage(visit) {
  const { session, signal, params: [tag, tab] } = visit;
  const allowed = TABS.filter(({ needs }) => needs.every((scope) => can(session, scope)));
  const current = tab ? TABS.find(({ path }) => path === tab) : allowed[0];
  if (!current) return notFound();
  const lacking = current.needs.find((scope) => !can(session, scope));
  if (lacking) return notAllowed(lacking);
  const readable = can(session, "read");
  const [content, jobs] = await Promise.all([current.draw(visit), readable && tab !== "jobs" && recentJobs(tag, signal)]);
  noteCampaign(session.workspace, tag);
  return [
    backLink("Campaigns", "/-/campaigns"),
    pageHeader(tag, null,
      readable && linkButton("Its links", withQuery("/-/links", { tag }), { icon: "link" }),
      readable && can(session, "write") &&
        button("Delete its links", () => deleteDialog(tag, visit), { icon: "trash", kind: "quiet danger" })),
    tabBar(visit, allowed, current),
    jobs,
    content,
  ];
}

/**
 * The last tab, Edges, appears once the server is known to have any. The page does not wait for that.
 * @type {(visit: Visit, tabs: typeof TABS, current: (typeof TABS)[number]) => HTMLElement}
 */
function tabBar({ signal, params: [tag] }, tabs, current) {
  const links = tabs.map((each) => h("a", { href: address(tag, each.path), "aria-current": each === current && "page" }, each.label));
  const later = current.path === "edges" ? [] : links.splice(-1);
  const bar = h("nav", { class: "tabs", "aria-label": "Campaign" }, links);
  if (later.length) hasEdges(tag, signal).then((has) => has && bar.append(...later));
  return bar;
}

/** @param {Visit} visit */
function overviewTab(visit) {
  const [tag] = visit.params;
  // A campaign whose links were moved or deleted still has its clicks.
  return statsPanel(visit, (range) => tagStats(tag, range, visit.signal), {
    instead: ({ links, totalClicks }) => links === 0 && totalClicks === 0 && noLinksYet(visit.session, tag),
  });
}

/** @type {(session: Api.Session, tag: string) => HTMLElement} */
function noLinksYet(session, tag) {
  return h("div", { class: "card" }, empty({
    icon: "send",
    title: "This campaign has no links yet",
    text: "A file of recipients gives each one a link of their own. Single links join when they get this tag.",
    action: can(session, "write") && linkButton("Upload recipients", address(tag, "upload"), { icon: "upload", kind: "primary" }),
  }));
}
