// A link's rules, in their order.

import { announceInput, fill, h } from "../lib/dom.js";
import { button } from "../ui/buttons.js";
import { hint } from "../ui/layout.js";
import { APP_STORES, countriesDialog } from "./presets.js";
import { ruleFields } from "./rule.js";
import { whyUnreachable } from "./unreachable.js";

/** As MaxRules in internal/link. */
const MAX_RULES = 50;

/** @typedef {import("./rule.js").Draft} Draft */

/** @param {Api.Rule[]} [stored] */
export function rulesEditor(stored) {
  /** @type {ReturnType<typeof ruleFields>[]} */
  let rules = [];
  const list = h("ol", { class: "stack slot rules", oninput: update });
  const status = h("p", { class: "unseen", role: "status" });
  const addBlank = button("Add a rule", () => add([{ when: {}, longUrl: "" }]), { icon: "plus" });
  const addStores = button("App stores", () => add(APP_STORES), { icon: "phone" });
  const addCountries = button("Countries", async () => add((await countriesDialog(MAX_RULES - rules.length)) ?? []), { icon: "globe" });
  const full = hint(`A link can have ${MAX_RULES} rules.`);

  const value = () => rules.map((rule) => rule.value());

  function update() {
    const values = value();
    rules.forEach((rule, i) => rule.place(i, rules.length, whyUnreachable(values, i)));
    full.hidden = rules.length < MAX_RULES;
    addBlank.disabled = rules.length >= MAX_RULES;
    addCountries.disabled = rules.length >= MAX_RULES;
    addStores.disabled = rules.length + APP_STORES.length > MAX_RULES;
  }

  /** @param {Draft} draft */
  function append(draft) {
    const rule = ruleFields(draft, { move: (by) => move(rules.indexOf(rule), by), remove: () => remove(rules.indexOf(rule)) });
    rules.push(rule);
    list.append(rule.element);
    return rule;
  }

  /** @param {Draft[]} drafts */
  function add(drafts) {
    const [first] = drafts.map(append);
    announceInput(list);
    first?.focus();
  }

  /** @type {(index: number, by: number) => void} */
  function move(index, by) {
    const [rule, neighbour] = [rules[index], rules[index + by]];
    if (!neighbour) return;
    rules = rules.with(index, neighbour).with(index + by, rule);
    // The neighbour is the one to move, since an element that is moved loses the focus.
    rule.element.insertAdjacentElement(by < 0 ? "afterend" : "beforebegin", neighbour.element);
    document.activeElement?.scrollIntoView({ block: "nearest" });
    fill(status, `Rule ${index + 1} is now rule ${index + by + 1}.`);
    announceInput(list);
  }

  /** @param {number} index */
  function remove(index) {
    const [removed] = rules.splice(index, 1);
    removed.element.remove();
    fill(status, `Rule ${index + 1} was removed.`);
    announceInput(list);
    (rules[index]?.element.querySelector("button") ?? addBlank).focus();
  }

  /** @param {Api.Rule[]} [drafts] */
  function set(drafts = []) {
    rules = [];
    fill(list);
    drafts.forEach(append);
    update();
  }

  set(stored);
  const element = h("div", { class: "stack" },
    hint("Send some visitors elsewhere. The first rule that matches wins, and a rule matches if all its conditions do."),
    list,
    h("div", { class: "offers" }, addBlank, h("span", { class: "hint" }, "or start from"), addStores, addCountries, status),
    full);
  return { element, value, set };
}
