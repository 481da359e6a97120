// The ways a link is shown, wherever it appears.

import { qrUrl } from "../api/links.js";
import { currentWorkspace } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { fileName } from "../lib/files.js";
import { count, date, dateTime, number } from "../lib/format.js";
import { campaignPage, linkPage, safeToOpen, shortName, withoutScheme } from "../lib/urls.js";
import { copyIcon, linkButton } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { badge, hint, longText, table } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { workspaceLink } from "./workspaces.js";

/** @type {Record<Api.Link["state"], Parameters<typeof badge>>} */
export const STATES = {
  active: ["Active", "good"],
  scheduled: ["Scheduled"],
  expired: ["Expired", "warn"],
  "used-up": ["Used up", "warn"],
  fallback: ["On fallback", "warn"],
  disabled: ["Disabled", "bad"],
  blocked: ["Destination blocked", "bad"],
  "domain-removed": ["Domain removed", "bad"],
};

/** @type {(link: Api.Link, stale?: boolean) => HTMLElement | undefined} */
export const stateBadge = (link, stale) => (stale ? badge("Unknown") : STATES[link.state] && badge(...STATES[link.state]));

/** @type {(url: string, label?: string) => Child} */
export const outsideLink = (url, label = url) =>
  longText(label, safeToOpen(url)
    ? h("a", { class: "url", href: url, target: "_blank", rel: "noopener noreferrer" }, label)
    : h("span", { class: "url" }, label));

/** @type {(url: string, effect?: string) => HTMLElement} */
export const blockedUrl = (url, effect = "is not used while its host is blocked.") =>
  hint(badge("Blocked", "bad"), " ", longText(url, h("span", { class: "url" }, url)), ` ${effect}`);

/**
 * One with a click limit is no link here, since a stray click would use up a visitor's.
 * @type {(link: Api.Link) => Child}
 */
export const shortLink = (link) =>
  link.maxClicks ? h("span", { class: "url" }, shortName(link)) : outsideLink(link.shortUrl, shortName(link));

/** @param {Api.Link} link */
export const ownClickHint = ({ maxClicks }) =>
  Boolean(maxClicks) && hint("Opening this link or scanning its QR code uses up a click, also if you do it yourself.");

/**
 * A list may lack the count while a region does not answer.
 * @param {Api.Link} link
 */
export const clicksUsed = ({ clicksUsed: used, maxClicks = 0 }) =>
  typeof used === "number" ? `${number(used)} of ${number(maxClicks)} used` : `Limit of ${count(maxClicks, "click")}`;

/**
 * Where those go whom no rule matches. With a split, nobody goes to the link's own destination.
 * @param {Api.Link} link
 */
export const mainDestinations = ({ longUrl, split }) => (split ? split.map((side) => side.longUrl) : [longUrl]);

/**
 * What sets a link apart from one that sends everyone straight to one place.
 * @type {(link: Api.Link) => Child}
 */
export function featureBadges(link) {
  const { rules, split, hasPassword, maxClicks, blockedUrls } = link;
  const badges = [
    rules && badge(count(rules.length, "rule")),
    split && badge(`Split in ${split.length}`),
    hasPassword && h("span", { class: "badge" }, icon("lock"), "Password"),
    Boolean(maxClicks) && badge(clicksUsed(link)),
    blockedUrls && badge(`${count(blockedUrls.length, "destination")} blocked`, "bad"),
  ];
  return badges.some(Boolean) && h("p", { class: "features" }, badges);
}

/** @type {(tags: string[], href?: (tag: string) => string) => Child} */
export const tagList = (tags, href = campaignPage) =>
  tags.length > 0 && h("ul", { class: "tags" }, tags.map((tag) => h("li", {}, h("a", { href: href(tag), title: tag }, tag))));

/** @param {Api.Link} link */
export function qrCode(link) {
  /** @type {(format: "png" | "svg", size?: number) => HTMLElement} */
  const download = (format, size) => {
    const label = format.toUpperCase();
    const name = `Download the QR code as ${label}`;
    const anchor = linkButton(label, qrUrl(link, format, size), { icon: "download", kind: "quiet", name });
    anchor.download = `${fileName(`qr-${link.code}`)}.${format}`;
    return anchor;
  };
  return h("div", { class: "qr" },
    h("img", { src: qrUrl(link, "svg"), alt: `QR code of ${shortName(link)}`, width: 148, height: 148 }),
    h("div", {}, download("png", 1024), download("svg")));
}

/**
 * @param {Api.Link[]} links
 * @param {{readable?: boolean, tagHref?: (tag: string) => string}} [options] readable is false if the key may not open a link's page
 */
export function linkTable(links, { readable = true, tagHref } = {}) {
  /**
   * An operator's search also finds the links of other workspaces.
   * @param {Api.Link} link
   */
  const isForeign = (link) => readable && link.workspace !== currentWorkspace();
  /** @param {Api.Link} link */
  const name = (link) =>
    isForeign(link)
      ? workspaceLink(link.workspace, linkPage(link), { class: "link-name" }, shortName(link))
      : h(readable ? "a" : "span", { class: "link-name", href: readable && linkPage(link) }, shortName(link));
  /** @param {Api.Link} link */
  const summary = (link) =>
    h("div", { class: "link-summary" },
      h("div", {},
        name(link),
        copyIcon(link.shortUrl),
        link.state !== "active" && stateBadge(link)),
      h("p", { class: "one-line hint", title: mainDestinations(link).join("\n") },
        link.title && h("bdi", { class: "link-title" }, link.title),
        mainDestinations(link).map(withoutScheme).join(", ")),
      featureBadges(link),
      isForeign(link) && badge(`In the workspace ${link.workspace}`, "warn"));
  /** @param {Api.Link} link */
  const created = ({ createdAt }) => h("time", { class: "muted", datetime: createdAt, title: dateTime(createdAt) }, date(createdAt));
  return table("Links", [
    { label: "Link", kind: "lead", cell: summary },
    { label: "Tags", cell: (link) => !isForeign(link) && tagList(link.tags ?? [], tagHref) },
    readable && { label: "Created", kind: "tight", cell: created },
    readable && { label: "Clicks", kind: "number", cell: (link) => h("strong", {}, number(link.clicks ?? 0)) },
  ], links);
}

export const LIST_IS_STALE = "This list could not be refreshed, and may be out of date.";

/** Stands above a page that the API calls incomplete. */
export const incompleteNote = () => note("warn", "A region does not answer, so links made there may be missing.");
