// The card that says what a link is.

import { h } from "../lib/dom.js";
import { dateTime, number } from "../lib/format.js";
import { shortName } from "../lib/urls.js";
import { actions, copyButton } from "../ui/buttons.js";
import { facts } from "../ui/layout.js";
import { whenAndWho } from "./changes.js";
import { SETTINGS } from "./edit.js";
import { outsideLink, qrCode, stateBadge, tagList } from "./parts.js";

/** @type {(link: Api.Link, stale: boolean) => HTMLElement} */
export const summary = (link, stale) =>
  h("div", { class: "card with-qr" },
    h("div", { class: "stack" },
      actions(h("p", { class: "short-url" }, outsideLink(link.shortUrl, shortName(link))), copyButton(link.shortUrl)),
      facts([
        ["Destination", outsideLink(link.longUrl)],
        ["Status", stateBadge(link, stale)],
        ...SETTINGS.map(({ fact }) => fact(link)),
        link.tags.length > 0 && ["Campaigns", tagList(link.tags)],
        link.ref && ["Ref", link.ref],
        link.firstClickAt && ["First click", dateTime(link.firstClickAt)],
        link.lastClickAt && ["Last click", dateTime(link.lastClickAt)],
        link.importedClicks && ["Imported", `${number(link.importedClicks)} clicks from before the move, not in the charts`],
        ["Created", whenAndWho(link.createdAt, link.createdBy)],
        link.updatedAt && link.updatedAt !== link.createdAt && ["Last changed", whenAndWho(link.updatedAt, link.updatedBy)],
      ])),
    qrCode(link));
