// Buttons, those that copy to the clipboard included, and links that look like buttons.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/**
 * The name is a fuller label, for screen readers.
 * @typedef {{icon?: IconName, kind?: "primary" | "danger" | "quiet" | "quiet danger", name?: string}} Look
 */

/** @param {Look} look */
const styled = ({ kind, name }) => ({ class: `button ${kind ?? ""}`, "aria-label": name });

/**
 * A button is busy, and ignores clicks, until the promise of its last click settles or a dialog opens.
 * @type {(label: string, act: (event: Event) => unknown, look?: Look) => HTMLButtonElement}
 */
export function button(label, act, look = {}) {
  const control = h("button", { type: "button", onclick, ...styled(look) }, look.icon && icon(look.icon), label);

  /** @param {Event} event */
  async function onclick(event) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      await act(event);
    } finally {
      control.ariaBusy = null;
    }
  }

  return control;
}

/** For when a dialog opens: it keeps clicks from the page by itself, and what the buttons wait for then is the reader. */
export function releaseButtons() {
  for (const control of document.querySelectorAll(".button[aria-busy]")) control.ariaBusy = null;
}

/** @type {(label: string, look?: Look) => HTMLButtonElement} */
export const submitButton = (label, look = { kind: "primary" }) =>
  h("button", { type: "submit", ...styled(look) }, look.icon && icon(look.icon), label);

/** @type {(label: string, href: string, look?: Look) => HTMLAnchorElement} */
export const linkButton = (label, href, look = {}) => h("a", { href, ...styled(look) }, look.icon && icon(look.icon), label);

/**
 * A link whose file the browser saves as it arrives. The server names the file.
 * @type {(label: string, href: string, kind?: "primary") => HTMLAnchorElement}
 */
export const downloadButton = (label, href, kind) => h("a", { href, download: true, ...styled({ kind }) }, icon("download"), label);

/** @type {(name: IconName, label: string, onclick: (event: Event) => unknown) => HTMLButtonElement} */
export const iconButton = (name, label, onclick) =>
  h("button", { type: "button", class: "icon-button", "aria-label": label, title: label, onclick }, icon(name));

/** @type {(...children: Child[]) => HTMLElement} */
export const actions = (...children) => h("div", { class: "actions" }, children);

/** @type {(text: string, kind?: "primary") => HTMLElement} */
export const copyButton = (text, kind) => button("Copy", (event) => copy(text, event), { icon: "copy", kind });

/** @param {string} text */
export const copyIcon = (text) => iconButton("copy", `Copy ${text}`, (event) => copy(text, event));

/** @type {(text: string, click: Event) => Promise<void>} */
async function copy(text, click) {
  const control = /** @type {HTMLElement} */ (click.currentTarget);
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyBySelection(text, control)) return toast("This browser would not copy. Select the text and copy it yourself.", "bad");
  }
  toast("Copied to the clipboard");
  control.firstChild?.replaceWith(icon("check"));
  setTimeout(() => control.firstChild?.replaceWith(icon("copy")), 2000);
}

/**
 * Pages on plain HTTP have no navigator.clipboard. The box goes beside the
 * control, because nothing outside an open dialog can be selected.
 * @type {(text: string, control: HTMLElement) => boolean}
 */
function copyBySelection(text, control) {
  const box = h("textarea", { class: "unseen", readonly: true }, text);
  control.after(box);
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  control.focus();
  return copied;
}
