// Home: make a link, and see the workspace's clicks and latest links.

import { pageOfLinks, workspaceStats } from "../api/links.js";
import { can } from "../api/session.js";
import { fill, h } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { linkPage } from "../lib/urls.js";
import { statsPanel } from "../stats/panel.js";
import { rankings } from "../stats/rankings.js";
import { actions, copyButton, linkButton } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { hint, pageHeader, sectionHeader } from "../ui/layout.js";
import { empty, loaded, note } from "../ui/states.js";
import { createForm } from "./create.js";
import { allowedDomains, noDomainNote } from "./domains.js";
import { featureBadges, incompleteNote, linkTable, LIST_IS_STALE, mainDestinations, ownClickHint, qrCode, shortLink } from "./parts.js";

const HEADINGS = { made: "Your link is ready", reused: "This URL already has a link", revived: "Your link works again" };

/** @param {Visit} visit */
export async function homePage(visit) {
  const { session, signal } = visit;
  const clicks = () => statsPanel(visit, (range) => workspaceStats(range, signal), { details: rankings });
  if (!can(session, "write")) {
    return [
      pageHeader("Home", `The latest from the workspace ${session.workspace}.`),
      note("info", `Your ${session.keyId ? "key" : "role"} is read-only. You can see links, campaigns and clicks, and change nothing.`),
      clicks(),
      latestLinks(signal, "Links appear here as your team makes them.").element,
    ];
  }
  const domains = await allowedDomains(signal);
  const readable = can(session, "read");
  const recent = readable ? latestLinks(signal, "Paste a long URL above and press Enter to make your first.") : linksMadeHere();
  const result = h("div", { class: "slot" });

  /** @type {(answer: Made, typing: boolean) => void} */
  function made({ link, outcome }, typing) {
    fill(result, resultCard(link, HEADINGS[outcome], readable));
    if (!typing) result.querySelector("button")?.focus();
    recent.add(link);
  }

  const form = createForm(session, domains, made);
  // If the next link is refused, the last one must not pass for it.
  form.addEventListener("submit", () => form.ariaBusy && fill(result));
  return [
    pageHeader("Shorten a link", "Paste a URL and press Enter."),
    domains.length ? h("div", { class: "card" }, form) : noDomainNote(),
    result,
    readable && clicks(),
    recent.element,
  ];
}

/** @type {(link: Api.Link, heading: string, readable: boolean) => HTMLElement} */
function resultCard(link, heading, readable) {
  const copy = copyButton(link.shortUrl, "primary");
  copy.setAttribute("aria-describedby", "result-title result-url");
  return h("section", { class: "card result with-qr" },
    h("div", { class: "stack" },
      h("div", {},
        h("h2", { id: "result-title" }, icon("check"), heading),
        h("p", { id: "result-url", class: "short-url" }, shortLink(link)),
        mainDestinations(link).map((url) => h("p", { class: "one-line muted", title: url }, url)),
        featureBadges(link),
        link.state === "used-up" ? note("warn", "Nobody gets through until you raise its click limit.") : ownClickHint(link),
        link.expiresAt && hint(`Expires ${dateTime(link.expiresAt)}`)),
      actions(copy, readable && linkButton("Details and clicks", linkPage(link), { icon: "chart" }))),
    qrCode(link));
}

/** @type {(signal: AbortSignal, whenNone: string) => {element: HTMLElement, add: (link: Api.Link) => void}} */
function latestLinks(signal, whenNone) {
  const list = loaded(signal, () => pageOfLinks({}, 6, signal), ({ links, incomplete }) => [
    incomplete && incompleteNote(),
    links.length ? linkTable(links) : empty({ icon: "link", title: "No links yet", text: whenNone }),
  ]);
  const element = h("section", { class: "stack" },
    sectionHeader("Latest links", h("a", { href: "/-/links" }, "All links")),
    list.keepFresh(LIST_IS_STALE),
    h("div", { class: "card flush" }, list.element));
  return { element, add: list.reload };
}

/** A key without the read scope cannot list links, so the page keeps those that it has made. */
function linksMadeHere() {
  /** @type {Map<string, Api.Link>} */
  const links = new Map();
  const element = h("section", { class: "stack" },
    note("info", "Your key can make links but not list them. Copy each one before you leave this page."));
  const box = h("div", { class: "card flush" });
  return {
    element,
    /** @param {Api.Link} link */
    add(link) {
      links.set(link.shortUrl, link);
      fill(box, linkTable([...links.values()].reverse(), { readable: false }));
      element.append(box);
    },
  };
}
