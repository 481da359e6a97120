// The card that says what a link is.

import { h } from "../lib/dom.js";
import { dateTime, duration, number } from "../lib/format.js";
import { dependsOnVisitor } from "../rules/words.js";
import { actions, copyButton } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { facts, hint } from "../ui/layout.js";
import { whenAndWho } from "./changes.js";
import { SETTINGS } from "./edit.js";
import { clicksUsed, outsideLink, ownClickHint, qrCode, shortLink, stateBadge, tagList } from "./parts.js";

/** @type {(link: Api.Link) => Child} */
function destination({ longUrl, rules, split }) {
  if (split) return [outsideLink(longUrl), hint("Not used while the link has a split. See “Where visitors go”.")];
  return [outsideLink(longUrl), rules && hint("For those whom no rule matches.")];
}

/** @type {(link: Api.Link) => Fact} */
const cdnFact = (link) =>
  link.cdnTtl && ["Time in a CDN", [
    duration(link.cdnTtl) || "None",
    dependsOnVisitor(link) && hint("Does not apply: no CDN keeps a link with rules, a split, a password or a click limit."),
  ]];

/** @type {(link: Api.Link, stale: boolean) => HTMLElement} */
export const summary = (link, stale) =>
  h("div", { class: "card with-qr" },
    h("div", { class: "stack" },
      actions(h("p", { class: "short-url" }, shortLink(link)), copyButton(link.shortUrl)),
      ownClickHint(link),
      facts([
        ["Destination", destination(link)],
        ["Status", stateBadge(link, stale)],
        link.hasPassword && ["Password", h("span", { class: "locked" }, icon("lock"), "Visitors must give it first")],
        link.maxClicks && ["Click limit", clicksUsed(link)],
        ...SETTINGS.map(({ fact }) => fact(link)),
        cdnFact(link),
        link.tags.length > 0 && ["Campaigns", tagList(link.tags)],
        link.ref && ["Ref", link.ref],
        link.firstClickAt && ["First click", dateTime(link.firstClickAt)],
        link.lastClickAt && ["Last click", dateTime(link.lastClickAt)],
        link.importedClicks && ["Imported", `${number(link.importedClicks)} clicks from before the move, not in the charts`],
        ["Created", whenAndWho(link.createdAt, link.createdBy)],
        link.updatedAt && link.updatedAt !== link.createdAt && ["Last changed", whenAndWho(link.updatedAt, link.updatedBy)],
      ])),
    qrCode(link));
