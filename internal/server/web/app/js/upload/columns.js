// Which columns of a recipient file are used, and for what.

import { LABELS } from "../api/words.js";
import { fill, h } from "../lib/dom.js";
import { abridged, capitalized } from "../lib/format.js";
import { choice, field, group, input, row, select, setOptions } from "../ui/form.js";
import { hint } from "../ui/layout.js";

/** @typedef {Api.Column & {id: string, label: string}} Column the id is what the API calls it */

/** What a column does if it is used, where the name of its field does not say so. */
const EFFECTS = new Map([
  ["ref", "Names the recipient under “Who clicked”"],
  ["tags", "Adds the link to other campaigns"],
  ["title", "Becomes the link’s title"],
  ["code", "Becomes the link’s short code"],
  ["disabled", "A row with a value gets a disabled link"],
  ["shortUrl", "A row that has a link keeps it"],
]);

/**
 * The second of two columns with one name goes by its number.
 * @type {(columns: Api.Column[]) => Column[]}
 */
function identified(columns) {
  const names = columns.map(({ name }) => name);
  return columns
    .map((column, i) => {
      const { name } = column;
      if (names.indexOf(name) === i) return { ...column, id: name, label: name };
      return { ...column, id: `${i + 1}`, label: `${name} (column ${i + 1})` };
    })
    .filter(({ name }) => name);
}

/** Only what the reader has chosen is sent. The rest is left to the server, and shown as its last check found it. */
export function columnFields() {
  const urlColumn = select("urlColumn", []);
  const refColumn = select("refColumn", []);
  const codeColumn = select("codeColumn", []);
  const others = h("div", { class: "slot stack" });
  /** @type {Record<string, string>} */
  let picked = {};
  /** @type {Map<string, boolean>} */
  const switched = new Map();

  /** @param {HTMLSelectElement} control */
  function pick({ name, value }) {
    picked[name] = value;
    switched.delete(value);
  }

  /** @type {(column: Column, used: boolean) => void} */
  function toggle({ id, field: target }, used) {
    const control = target === "ref" ? refColumn : target === "code" && picked.codeColumn && codeColumn;
    if (!control) return void switched.set(id, used);
    control.value = used ? id : control.options[0].value;
    pick(control);
  }

  /** @param {Column} column */
  function checkbox(column) {
    const { id, label, field: target, used, example } = column;
    const control = input(`column ${id}`, { type: "checkbox", checked: used, onchange: () => toggle(column, control.checked) });
    const effect = EFFECTS.get(target ?? "") ?? `Sets “${LABELS.get(target ?? "") ?? capitalized(target ?? "")}”`;
    return choice(control, label, example ? `${effect}. First value: ${abridged(example)}` : effect);
  }

  /** @param {Column} column one of passwords, which has no default */
  function question(column) {
    /** @type {(used: boolean) => HTMLInputElement} */
    const answer = (used) => input(`column ${column.id}`, { type: "radio", onchange: () => toggle(column, used) });
    return group(`A file sets no password. What is the column “${column.label}” for?`,
      h("div", { class: "choices" },
        choice(answer(false), "Not for the links", "It is left out, and the links are open to everyone."),
        choice(answer(true), "To protect the links", "A row with a value gets a disabled link, until you give that a password.")));
  }

  /** @param {Api.Upload} report */
  function show(report) {
    const columns = identified(report.columns);
    const options = columns.map(({ id, label }) => [id, label]);
    setOptions(urlColumn, [["", "Choose a column"], ...options], picked.urlColumn ?? report.urlColumn);
    setOptions(refColumn, [["none", "None"], ...options], picked.refColumn ?? report.refColumn);
    setOptions(codeColumn, [["", "Automatic"], ...options], picked.codeColumn);

    const optional = columns.filter(({ field: target, undecided }) => target && target !== "longUrl" && !undecided);
    const unused = columns.filter(({ field: target }) => !target).map(({ label }) => label);
    const focused = others.querySelector("input:focus")?.getAttribute("name");
    fill(others,
      columns.filter(({ undecided }) => undecided).map(question),
      optional.length > 0 && group("Columns to use", h("div", { class: "choices" }, optional.map(checkbox))),
      unused.length > 0 && hint(`Not stored in the links, but kept in the file that you get back: ${unused.join(", ")}.`));
    [...others.querySelectorAll("input")].find(({ name }) => name === focused)?.focus();
    element.hidden = false;
  }

  /** Forgets the choices, which are about another file's columns. */
  function reset() {
    picked = {};
    switched.clear();
    element.hidden = true;
  }

  /** @param {boolean} used */
  const switchedTo = (used) => [...switched.keys()].filter((id) => switched.get(id) === used);

  for (const control of [urlColumn, refColumn, codeColumn]) control.addEventListener("change", () => pick(control));
  const element = h("div", { class: "stack", hidden: true },
    row(field("Destination column", urlColumn), field("Ref column", refColumn), field("Short code column", codeColumn)),
    others);
  return { element, show, reset, query: () => ({ ...picked, use: switchedTo(true), ignore: switchedTo(false) }) };
}
