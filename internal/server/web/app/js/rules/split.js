// The fields of a split: its destinations, their weights and their shares.

import { announceInput, fill, h } from "../lib/dom.js";
import { button, iconButton } from "../ui/buttons.js";
import { choice, field, input, urlInput } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { sharesOf } from "./words.js";

const MIN_SIDES = 2;
const MAX_SIDES = 10;
const MAX_WEIGHT = 10_000;

/** @type {(side: Api.Side, remove: () => void) => Side} */
function sideFields(side, remove) {
  const url = urlInput("", { value: side.longUrl, required: true, placeholder: "https://example.com/other-version" });
  const weight = input("", { type: "number", value: side.weight, required: true, min: 1, max: MAX_WEIGHT });
  const share = h("strong");
  const trash = iconButton("trash", "Remove", remove);
  const element = h("li", { class: "side" }, field("", url), field("", weight), share, trash);
  return { element, url, weight, share, trash };
}

/** @typedef {{element: HTMLElement, url: HTMLInputElement, weight: HTMLInputElement, share: HTMLElement, trash: HTMLButtonElement}} Side */

/**
 * @param {Control} own the link's own destination, which a new split starts from
 * @param {Api.Side[]} [stored]
 */
export function splitEditor(own, stored) {
  /** @type {Side[]} */
  let sides = [];
  /** The link's own destination when it was last looked at. */
  let started = "";
  /** @type {Side | undefined} the first side of a split that is not saved yet */
  let follower;
  const on = input("", { type: "checkbox", oninput: start });
  const list = h("ol", { class: "stack" });
  const more = button("Add a destination", add, { icon: "plus" });
  const panel = h("div", { class: "stack" },
    list,
    h("div", { class: "offers" }, more),
    hint("Weights need not add up to 100: 1 and 3 give 25% and 75%."));

  /** @returns {Api.Side[]} */
  const entered = () => sides.map(({ url, weight }) => ({ longUrl: url.value.trim(), weight: Number(weight.value) }));

  function update() {
    panel.hidden = !on.checked;
    more.disabled = sides.length >= MAX_SIDES;
    const shares = sides.every(({ weight }) => weight.validity.valid) ? sharesOf(entered()) : [];
    sides.forEach(({ url, weight, share, trash }, i) => {
      url.name = `split[${i}].longUrl`;
      weight.name = `split[${i}].weight`;
      relabel(url, `Destination ${i + 1}`);
      relabel(weight, `Weight ${i + 1}`);
      fill(share, shares[i] ?? "–", h("span", { class: "unseen" }, " of these visitors"));
      trash.ariaLabel = `Remove destination ${i + 1}`;
      trash.disabled = sides.length <= MIN_SIDES;
    });
  }

  /** @param {Api.Side} values */
  function append(values) {
    const side = sideFields(values, () => remove(side));
    sides.push(side);
    list.append(side.element);
    return side;
  }

  function start() {
    if (sides.length > 0) return;
    started = own.value;
    follower = append({ longUrl: started, weight: 50 });
    append({ longUrl: "", weight: 50 });
  }

  /** Until the reader changes the first side of a new split, it is the link's own destination. */
  function follow() {
    if (follower?.url.value === started) follower.url.value = own.value;
    started = own.value;
  }

  function add() {
    append({ longUrl: "", weight: entered().at(-1)?.weight || 50 }).url.focus();
    announceInput(list);
  }

  /** @param {Side} side */
  function remove(side) {
    sides = sides.filter((each) => each !== side);
    side.element.remove();
    announceInput(list);
    more.focus();
  }

  /** @param {Api.Side[]} [values] */
  function set(values = []) {
    sides = [];
    follower = undefined;
    fill(list);
    values.forEach(append);
    on.checked = values.length > 0;
    update();
  }

  own.addEventListener("input", follow);
  set(stored);
  const element = h("div", { class: "stack", oninput: update },
    choice(on, "Split between several destinations", "For an A/B test, among those whom no rule matches. A visitor stays with one."),
    panel);
  return { element, set, value: () => (on.checked ? entered() : []) };
}

/** @type {(control: HTMLInputElement, text: string) => void} */
const relabel = (control, text) => control.parentElement?.querySelector("label")?.replaceChildren(text);
