// The parts that pages are laid out with.

import { fill, h, svg } from "../lib/dom.js";
import { actions, button } from "./buttons.js";
import { icon } from "./icons.js";

/** @type {(title: string, text?: Child, ...controls: Child[]) => HTMLElement} */
export const pageHeader = (title, text, ...controls) =>
  h("div", { class: "page-header" },
    h("div", {}, h("h1", {}, title), text && h("p", { class: "muted" }, text)),
    controls.some(Boolean) && actions(controls));

/** @type {(label: string, href: string) => HTMLElement} */
export const backLink = (label, href) => h("a", { class: "back", href }, icon("back"), label);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) => h("section", { class: "card stack" }, h("h2", {}, title), children);

/** @type {(title: Child, ...controls: Child[]) => HTMLElement} */
export const sectionHeader = (title, ...controls) => h("div", { class: "section-header" }, h("h2", {}, title), controls);

/** @type {(...children: Child[]) => HTMLElement} */
export const hint = (...children) => h("p", { class: "hint" }, children);

/** @type {(text: string, tone?: "good" | "warn" | "bad") => HTMLElement} */
export const badge = (text, tone) => h("span", { class: `badge ${tone ?? ""}` }, text);

/** @type {(rows: Fact[]) => HTMLElement} */
export const facts = (rows) =>
  h("dl", { class: "facts" }, rows.map((row) => (row ? h("div", {}, h("dt", { class: "hint" }, row[0]), h("dd", {}, row[1])) : null)));

/** A text of more characters is cut to a few lines. */
const LONG = 200;

/**
 * Shows a text that may be as long as a destination, of 8 KiB, without pushing the page down.
 * @param {string} text
 * @param {Child} [shown] what shows the text, if more than the text itself
 * @returns {Child}
 */
export function longText(text, shown = text) {
  if (text.length <= LONG) return shown;
  const body = h("span", { class: "clamped" }, shown);
  const toggle = button("Show all", () => fill(toggle, body.classList.toggle("clamped") ? "Show all" : "Show less"), { kind: "quiet" });
  return h("span", { class: "long-text" }, body, toggle);
}

/**
 * A text that was taken out or put in. Screen readers do not say which, so they get the prefix.
 * @type {(tag: "del" | "ins", prefix: string, text: string) => Child}
 */
export const marked = (tag, prefix, text) => longText(text, h(tag, {}, h("span", { class: "unseen" }, prefix), text));

/** @type {(from: string, to: string) => Child} */
export const difference = (from, to) => [marked("del", "From ", from), marked("ins", "to ", to)];

/** @type {(items: ([label: string, value: string, note?: string] | false)[]) => HTMLElement} */
export const figures = (items) =>
  h("dl", { class: "figures" }, items.filter((item) => item !== false).map(([label, value, note]) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, h("strong", {}, value), note && h("small", { class: "muted" }, note)))));

/**
 * A bar beside a number that says the same.
 * @type {(fraction: number, tone?: "bad") => SVGElement}
 */
export const bar = (fraction, tone) =>
  svg("svg", { class: `bar ${tone ?? ""}`, "aria-hidden": "true" },
    svg("rect", { width: `${Math.min(fraction, 1) * 100}%`, height: "100%", rx: 3 }));

/**
 * A column of the kind "lead" takes the spare width, and one of the kind "controls" has no visible heading.
 * @template T
 * @typedef {{label: string, cell: (row: T) => Child, kind?: "lead" | "number" | "tight" | "controls"}} Column
 */

/**
 * A table whose rows become labelled blocks on a narrow screen.
 * @type {<T>(caption: string, columns: (Column<T> | false)[], rows: T[]) => HTMLElement}
 */
export function table(caption, given, rows) {
  const columns = given.filter((column) => column !== false);
  return h("table", { class: "table" },
    h("caption", { class: "unseen" }, caption),
    h("thead", {}, h("tr", {}, columns.map(({ label, kind }) =>
      h("th", { scope: "col", class: kind }, h("span", { class: kind === "controls" && "unseen" }, label))))),
    h("tbody", {}, rows.map((row) =>
      h("tr", {}, columns.map(({ label, kind, cell }) => h("td", { class: kind, "data-label": label }, cell(row)))))));
}
