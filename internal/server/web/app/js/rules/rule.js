// The fields of one rule: its conditions, and its destination.

import { announceInput, fill, h } from "../lib/dom.js";
import { button, iconButton } from "../ui/buttons.js";
import { disclosure, field, fieldGroup, urlInput } from "../ui/form.js";
import { note } from "../ui/states.js";
import { KINDS } from "./conditions.js";

/** @typedef {import("./conditions.js").Kind} Kind */

/**
 * A rule to start from. The example stands in its destination while that is empty.
 * @typedef {Api.Rule & {example?: string}} Draft
 */

/**
 * @param {Draft} draft
 * @param {{move: (by: number) => void, remove: () => void}} list
 */
export function ruleFields({ when, longUrl, example = "https://example.com/page" }, list) {
  /** @type {Map<Kind, import("./conditions.js").Condition>} */
  const conditions = new Map();
  const shown = h("div", { class: "stack slot" });
  const offers = h("div", { class: "offers" });
  const more = disclosure("Add a condition", offers);
  const destination = urlInput("", { "data-field": "longUrl", value: longUrl, required: true, placeholder: example });
  const warning = h("div", { class: "slot" });
  const title = h("span");
  const up = iconButton("up", "Move up", () => list.move(-1));
  const down = iconButton("down", "Move down", () => list.move(1));
  const trash = iconButton("trash", "Remove", list.remove);

  /** @type {(kind: Kind, stored: Api.When) => HTMLElement} */
  function show(kind, stored) {
    const condition = kind.fields(stored);
    /** @type {HTMLElement} */
    const element = h("div", { class: "condition" },
      condition.element,
      iconButton("close", `Remove the ${kind.label.toLowerCase()} condition`, () => remove(kind, element)));
    conditions.set(kind, condition);
    shown.append(element);
    return element;
  }

  /** @param {Kind} kind */
  function add(kind) {
    show(kind, {}).querySelector("input")?.focus();
    drawOffers();
    announceInput(shown);
  }

  /** @type {(kind: Kind, element: HTMLElement) => void} */
  function remove(kind, element) {
    conditions.delete(kind);
    element.remove();
    drawOffers();
    more.querySelector("summary")?.focus();
    announceInput(shown);
  }

  function drawOffers() {
    const unused = KINDS.filter((kind) => !conditions.has(kind));
    fill(offers, unused.map((kind) => button(kind.label, () => add(kind), { icon: "plus" })));
    more.hidden = unused.length === 0;
    more.open = conditions.size === 0;
  }

  for (const kind of KINDS) if (kind.keys.some((key) => when[key])) show(kind, when);
  drawOffers();
  const group = fieldGroup(title, { "data-field": "when" },
    h("div", { class: "rule-buttons" }, up, down, trash),
    h("div", { class: "stack" }, shown, more, field("Send them to", destination), warning));
  const element = h("li", { class: "rule" }, group);

  return {
    element,
    /** Goes to the first thing that is left to fill in. */
    focus: () => (conditions.size ? destination : offers.querySelector("button"))?.focus(),

    /**
     * A condition that this page does not know, from a newer server, is passed on.
     * @returns {Api.Rule}
     */
    value() {
      const known = Object.fromEntries(KINDS.flatMap(({ keys }) => keys).map((key) => [key, undefined]));
      const entered = [...conditions.values()].map((condition) => condition.value());
      return { when: Object.assign({ ...when, ...known }, ...entered), longUrl: destination.value.trim() };
    },

    /**
     * Names the rule and its controls for its place in the list.
     * @type {(index: number, total: number, problem: string) => void}
     */
    place(index, total, problem) {
      const name = `rule ${index + 1}`;
      fill(title, `Rule ${index + 1}`);
      // A button that is truly disabled would drop the focus.
      Object.assign(up, { ariaLabel: `Move ${name} up`, ariaDisabled: String(index === 0) });
      Object.assign(down, { ariaLabel: `Move ${name} down`, ariaDisabled: String(index === total - 1) });
      trash.ariaLabel = `Remove ${name}`;
      for (const control of element.querySelectorAll("[data-field]")) {
        control.setAttribute("name", `rules[${index}].${control.getAttribute("data-field")}`);
      }
      if (warning.textContent !== problem) fill(warning, problem && note("warn", problem));
    },
  };
}
