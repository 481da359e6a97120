// Forms and their labelled controls. A control's name is the API's name for its value, which is how errors find it.

import { explain, hasStatus, Problem } from "../api/http.js";
import { parseDetail } from "../api/words.js";
import { fill, h, newId } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { note } from "./states.js";
import { toastFailure } from "./toast.js";

/**
 * A form that submits once at a time, and puts each error beside the field that it is about.
 * @type {(submit: () => unknown, ...children: Child[]) => HTMLFormElement}
 */
export function form(submit, ...children) {
  const general = h("div", { class: "slot" });
  /** @type {HTMLFormElement} */
  const element = h("form", { class: "stack", novalidate: true, onsubmit, oninput }, children, general);

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    fill(general);
    if (!checkFields(element)) return;
    element.ariaBusy = "true";
    try {
      await submit();
    } catch (error) {
      report(error);
    }
    element.ariaBusy = null;
  }

  /** @param {Event} event */
  function oninput(event) {
    const changed = /** @type {Element} */ (event.target);
    for (const control of element.querySelectorAll("[aria-invalid]")) if (control.contains(changed)) setError(control, "");
  }

  /** @param {unknown} error */
  function report(error) {
    // The reader has left the page, and must still hear that what they sent failed.
    if (!element.isConnected) return error instanceof Problem && toastFailure(error);
    const { field: name, text } = parseDetail(error instanceof Problem ? error.message : "");
    const control = name && controlsOf(element).find((candidate) => candidate.name === name && errorBox(candidate));
    if (control) return showError(control, sentence(text));
    const message = note("bad", explain(error));
    message.classList.toggle("signed-out", hasStatus(error, 401));
    fill(general, message);
    general.scrollIntoView({ block: "nearest" });
  }

  return element;
}

/** @param {HTMLFormElement} element */
const controlsOf = (element) => /** @type {Control[]} */ ([...element.querySelectorAll("input, select, textarea, fieldset[name]")])
  .filter((control) => !control.closest("[hidden]"));

/**
 * Reports whether the browser finds a form's fields in order. If not, the first that is wrong says why.
 * @param {HTMLFormElement} element
 */
export function checkFields(element) {
  const controls = controlsOf(element);
  for (const control of controls) setError(control, "");
  const invalid = controls.find((control) => !control.validity.valid);
  if (invalid) showError(invalid, invalid.validationMessage);
  return !invalid;
}

/** Takes back what forms have said about not being signed in. */
export function clearSignedOutErrors() {
  for (const message of document.querySelectorAll("form .signed-out")) message.remove();
}

/** @param {Element} control */
const errorBox = (control) => document.getElementById(`${control.id}-error`);

/**
 * @param {Element} control
 * @param {string} message empty if the control is in order
 */
function setError(control, message) {
  control.ariaInvalid = message ? "true" : null;
  const box = errorBox(control);
  if (box) box.textContent = message;
}

/** @type {(control: Control, message: string) => void} */
function showError(control, message) {
  setError(control, message);
  control.closest("details")?.setAttribute("open", "");
  control.focus();
}

/** @type {(name: string, props?: Props) => HTMLInputElement} */
export const input = (name, props) =>
  h("input", { name, type: "text", autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...props });

/**
 * Not type="url", which would refuse the bare hosts that the API takes.
 * @type {(name: string, props?: Props) => HTMLInputElement}
 */
export const urlInput = (name, props) => input(name, { inputmode: "url", ...props });

/**
 * Each option is a value and its label.
 * @type {(name: string, options: string[][], chosen?: string) => HTMLSelectElement}
 */
export function select(name, options, chosen) {
  const control = h("select", { name });
  setOptions(control, options, chosen);
  return control;
}

/** @type {(control: HTMLSelectElement, options: string[][], chosen?: string) => void} */
export const setOptions = (control, options, chosen) =>
  fill(control, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

/** @type {(controls: Control[]) => Record<string, string>} */
export const valuesOf = (controls) => Object.fromEntries(controls.map(({ name, value }) => [name, value.trim()]));

/** @type {(label: string, control: Control, hint?: string) => HTMLElement} */
export function field(label, control, hint) {
  const id = newId();
  control.id = id;
  control.setAttribute("aria-describedby", hint ? `${id}-error ${id}-hint` : `${id}-error`);
  return h("div", { class: "field" },
    h("label", { for: id }, label),
    control,
    h("p", { id: `${id}-error`, class: "field-error", role: "alert" }),
    hint && h("p", { id: `${id}-hint`, class: "hint" }, hint));
}

/**
 * A checkbox or a radio button, with its words.
 * @type {(control: Control, label: string, hint?: string) => HTMLElement}
 */
export const choice = (control, label, hint) =>
  h("label", { class: "choice" }, control, h("span", {}, label, hint && h("small", { class: "hint" }, hint)));

/** @type {(legend: string, ...children: Child[]) => HTMLElement} */
export const group = (legend, ...children) => h("fieldset", {}, h("legend", {}, legend), children);

/**
 * Controls that give one value together. An error about that value shows under the legend.
 * @type {(legend: Child, props: Props, ...children: Child[]) => HTMLElement}
 */
export function fieldGroup(legend, props, ...children) {
  const id = newId();
  return h("fieldset", { id, tabindex: -1, "aria-describedby": `${id}-error`, ...props },
    h("legend", {}, legend),
    h("p", { id: `${id}-error`, class: "field-error", role: "alert" }),
    children);
}

/** @type {(summary: string, ...children: Child[]) => HTMLDetailsElement} */
export const disclosure = (summary, ...children) => h("details", {}, h("summary", {}, summary), h("div", { class: "stack" }, children));

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => h("div", { class: "field-row" }, children);

/**
 * A row of buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} options labels by value
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segmented(label, options, chosen, choose) {
  const buttons = Object.entries(options).map(([value, text]) =>
    h("button", { type: "button", value, "aria-pressed": String(value === chosen), onclick: () => press(value) }, text));
  /** @param {string} value */
  function press(value) {
    for (const button of buttons) button.ariaPressed = String(button.value === value);
    choose(value);
  }
  return h("div", { class: "segmented", role: "group", "aria-label": label }, buttons);
}
