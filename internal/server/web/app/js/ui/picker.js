// A box that searches a long list, from which several entries can be chosen.

import { announceInput, fill, h, newId } from "../lib/dom.js";
import { iconButton } from "./buttons.js";
import { field } from "./form.js";

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * A code or a short name, such as DE or UK, comes first. Labels that start with the text come next.
 * @type {(suggestions: Suggestion[], text: string) => Suggestion[]}
 */
function search(suggestions, text) {
  const wanted = folded(text);
  const exact = suggestions.filter(({ values, keywords = "" }) => [values.join(), keywords.split(" ")[0]].map(folded).includes(wanted));
  const starting = suggestions.filter(({ label }) => folded(label).startsWith(wanted));
  const holding = suggestions.filter(({ label, keywords = "" }) => folded(`${label} ${keywords}`).includes(wanted));
  return wanted ? [...new Set([...exact, ...starting, ...holding])] : suggestions;
}

/**
 * @param {string} label
 * @param {HTMLInputElement} box
 * @param {object} options
 * @param {string[]} options.chosen
 * @param {(text: string) => Suggestion[]} options.suggestions all there are; the text is what has been typed
 * @param {(value: string) => string} options.nameOf
 * @param {string} [options.hint]
 */
export function picker(label, box, { chosen, suggestions, nameOf, hint }) {
  const list = h("ul", { id: newId(), class: "suggestions", role: "listbox", "aria-label": label, hidden: true, tabindex: -1 });
  const chips = h("ul", { class: "chips slot", "aria-label": `${label} chosen` });
  const status = h("p", { class: "unseen", role: "status" });
  /** @type {Suggestion[]} */
  let offered = [];
  let active = -1;

  function open() {
    const text = box.value.trim();
    offered = search(suggestions(text), text).filter(({ values }) => values.some((value) => !chosen.includes(value)));
    fill(list, offered.map(({ label, values }) => h("li", { id: newId(), role: "option", onclick: () => add(values) }, label)));
    fill(status, offered.length === 0 && "Nothing matches.");
    show(offered.length > 0);
    activate(text ? 0 : -1);
  }

  /** @param {boolean} shown */
  function show(shown) {
    list.hidden = !shown;
    box.ariaExpanded = String(shown);
    if (!shown) activate(-1);
  }

  /** @param {number} index */
  function activate(index) {
    active = index;
    [...list.children].forEach((option, i) => (option.ariaSelected = String(i === index)));
    const option = list.children[index];
    option?.scrollIntoView({ block: "nearest" });
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
  }

  /** @param {string[]} values */
  function add(values) {
    box.value = "";
    change([...new Set([...chosen, ...values])], `Added ${values.map(nameOf).join(", ")}.`);
  }

  /** @param {string} value */
  function remove(value) {
    const place = chosen.indexOf(value);
    change(chosen.filter((each) => each !== value), `Removed ${nameOf(value)}.`);
    (chips.querySelectorAll("button")[Math.min(place, chosen.length - 1)] ?? box).focus();
  }

  /** @type {(values: string[], message: string) => void} */
  function change(values, message) {
    chosen = values;
    drawChips();
    announceInput(box);
    show(false);
    fill(status, message);
  }

  const drawChips = () =>
    fill(chips, chosen.map((value) => h("li", {}, nameOf(value), iconButton("close", `Remove ${nameOf(value)}`, () => remove(value)))));

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      if (list.hidden) open();
      activate(event.key === "ArrowDown" ? Math.min(active + 1, offered.length - 1) : Math.max(active - 1, 0));
    } else if (event.key === "Enter") {
      if (offered[active]) add(offered[active].values);
    } else if (event.key === "Escape" && !list.hidden) {
      show(false);
    } else {
      return;
    }
    // Enter would send the form, and Escape close its dialog.
    event.preventDefault();
  }

  function oninput() {
    // What was typed and not chosen must not pass for a choice.
    box.setCustomValidity(box.value.trim() ? "Choose from the list, or empty this box." : "");
    open();
  }

  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", onkeydown, oninput, onclick: open });
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("blur", () => show(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  const element = field(label, box, hint);
  box.after(h("div", { class: "suggestions-anchor" }, list), chips, status);
  drawChips();
  return { element, add, value: () => chosen };
}
