// A choice between kinds of request, each of which may have fields of its own.

import { h, newId } from "../lib/dom.js";
import { choice, group, input } from "./form.js";

/**
 * The panel shows only while its variant is chosen.
 * @template T
 * @typedef {{label: string, hint: string, panel?: HTMLElement, value: () => T}} Variant
 */

/**
 * The first is chosen at the start.
 * @template T
 * @param {string} legend
 * @param {Variant<T>[]} kinds
 */
export function variants(legend, kinds) {
  const name = newId();
  const radios = kinds.map((_, i) => input(name, { type: "radio", onchange: () => choose(i) }));
  let chosen = kinds[0];

  /** @param {number} index */
  function choose(index) {
    chosen = kinds[index];
    radios[index].checked = true;
    for (const kind of kinds) kind.panel?.toggleAttribute("hidden", kind !== chosen);
  }

  choose(0);
  return {
    elements: [
      group(legend, h("div", { class: "choices" }, kinds.map(({ label, hint }, i) => choice(radios[i], label, hint)))),
      kinds.map(({ panel }) => panel),
    ],
    value: () => chosen.value(),
    choose,
  };
}
