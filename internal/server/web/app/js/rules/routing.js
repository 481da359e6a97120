// The part of a link's form that says who goes where: the rules, the split, and a way to try them.

import { fill, h } from "../lib/dom.js";
import { abridged, count } from "../lib/format.js";
import { disclosure } from "../ui/form.js";
import { rulesEditor } from "./editor.js";
import { splitEditor } from "./split.js";

/** @typedef {Pick<Api.Link, "rules" | "split">} Routing */

/** @type {(a: unknown[], b?: unknown[]) => boolean} */
const same = (a, b = []) => JSON.stringify(a) === JSON.stringify(b);

/**
 * @param {Control} own the link's own destination
 * @param {Routing} stored
 * @param {Child} trial
 */
export function routingFields(own, stored, trial) {
  const rules = rulesEditor(stored.rules);
  const split = splitEditor(own, stored.split);
  const rest = h("p", { class: "everyone-else" });
  /** Belongs beside the link's own destination. */
  const unused = h("p", { class: "hint slot", role: "status" });

  function update() {
    const sides = split.value().length;
    const who = h("strong", {}, rules.value().length ? "Everyone else" : "Everyone");
    const url = abridged(own.value.trim());
    if (sides) fill(rest, who, ` is split between these ${count(sides, "destination")}, in place of the link’s own.`);
    else fill(rest, who, " goes to the link’s own destination", url ? [": ", h("span", { class: "url" }, url)] : ".");
    const warning = sides ? "While the link has a split, nobody goes to this address unless the split has it too." : "";
    if (unused.textContent !== warning) fill(unused, warning);
  }

  const element = disclosure("Rules and split", rules.element, split.element, h("div", { class: "routing-end" }, rest, trial));
  element.classList.add("routing");
  element.open = Boolean(stored.rules || stored.split);
  element.addEventListener("input", update);
  own.addEventListener("input", update);
  update();

  /**
   * What differs from the stored link. An empty list removes the rules or the split.
   * @returns {Routing}
   */
  const edit = () => ({
    ...(!same(rules.value(), stored.rules) && { rules: rules.value() }),
    ...(!same(split.value(), stored.split) && { split: split.value() }),
  });

  return {
    element,
    unused,
    edit,
    rules: rules.value,

    focus() {
      element.querySelector("summary")?.focus();
      element.scrollIntoView({ block: "start" });
    },

    /**
     * Takes a colleague's version, but for what the reader has changed.
     * @param {Routing} theirs
     */
    merge(theirs) {
      const mine = edit();
      if (!mine.rules) rules.set(theirs.rules);
      if (!mine.split) split.set(theirs.split);
      stored = theirs;
      update();
    },

    /** @param {Routing} link */
    isSavedIn(link) {
      const mine = edit();
      return (!mine.rules || same(mine.rules, link.rules)) && (!mine.split || same(mine.split, link.split));
    },

    clear() {
      rules.set();
      split.set();
      update();
    },
  };
}
