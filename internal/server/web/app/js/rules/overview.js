// The card on a link's page that says who goes where.

import { h } from "../lib/dom.js";
import { blockedUrl, outsideLink } from "../links/parts.js";
import { hint, longText, sectionHeader } from "../ui/layout.js";
import { whyUnreachable } from "./unreachable.js";
import { sharesOf, whenInWords } from "./words.js";

/** @type {(url: string, blocked?: boolean) => Child} */
export const destination = (url, blocked) =>
  blocked ? blockedUrl(url, "is on a blocked host, so its visitors get a page that says so.") : outsideLink(url);

/**
 * Destinations, each with its percentage.
 * @param {[share: string, destination: Child][]} sides
 */
export const sideList = (sides) =>
  h("ul", { class: "sides" }, sides.map(([share, shown]) => h("li", {}, h("strong", {}, share), " ", h("div", {}, shown))));

/** @type {(link: Api.Link, editButton: Child) => Child} */
export function routingCard({ rules = [], split, longUrl, blockedUrls }, editButton) {
  if (!rules.length && !split) return undefined;
  /** @param {string} url */
  const shown = (url) => destination(url, blockedUrls?.includes(url));

  /** @type {(rule: Api.Rule, index: number) => HTMLElement} */
  function ruleRow({ when, longUrl: url }, index) {
    const problem = whyUnreachable(rules, index);
    return h("li", {},
      h("span", { class: "hint" }, `Rule ${index + 1}`),
      h("div", {}, longText(whenInWords(when)), problem && h("p", { class: "hint unreachable" }, problem)),
      h("div", {}, shown(url)));
  }

  const shares = sharesOf(split ?? []);
  return h("section", { class: "card stack" },
    sectionHeader("Where visitors go", editButton),
    rules.length > 1 && hint("The first rule that matches wins."),
    h("ol", { class: "routes" },
      rules.map(ruleRow),
      h("li", {},
        h("span", { class: "hint" }, split ? "Split" : "No rule"),
        h("div", {}, rules.length ? "Everyone else" : "Everyone"),
        h("div", {}, split ? sideList(split.map((side, i) => [shares[i], shown(side.longUrl)])) : outsideLink(longUrl)))));
}
