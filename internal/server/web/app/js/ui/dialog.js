// Modal dialogs. The browser keeps the keyboard inside, closes on Escape and returns the focus.

import { h, newId } from "../lib/dom.js";
import { actions, button, copyButton, iconButton, releaseButtons, submitButton } from "./buttons.js";
import { form } from "./form.js";
import { note } from "./states.js";

/**
 * @param {string} title
 * @param {(close: () => void) => Child} content
 * @param {{dismissible?: boolean}} [options] if dismissible is false, only the content can close it: Escape and a change of page cannot
 */
export function openDialog(title, content, { dismissible = true } = {}) {
  const id = newId();
  let mayClose = dismissible;

  function close() {
    mayClose = true;
    dialog.close();
  }

  function onclose() {
    if (dialog.open) return;
    if (mayClose) dialog.remove();
    else if (dialog.isConnected) show(dialog);
  }

  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": id, closedby: !dismissible && "none", onclose },
    h("div", { class: "stack" }, h("h2", { id }, title), content(close)),
    dismissible && iconButton("close", "Close", close));
  show(dialog);
  return dialog;
}

/** @param {HTMLDialogElement} dialog */
function show(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  releaseButtons();
}

/**
 * Opens a form that stays open, with its error, until it succeeds or is cancelled. Closing it does not take back
 * a call that is under way: the caller still hears of a success, and a failure opens the form again as it was.
 * @template T
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.action
 * @param {string} [options.decline]
 * @param {boolean} [options.danger]
 * @param {() => Promise<T>} options.submit
 * @param {() => boolean} [options.holdsWork] while it is true, Escape asks before it closes the form
 * @param {...Child} children
 * @returns {Promise<T | undefined>} the result of submit, unless the reader cancelled
 */
export function formDialog({ title, action, decline = "Cancel", danger, submit, holdsWork }, ...children) {
  return new Promise((resolve) => {
    let pending = false;

    async function send() {
      pending = true;
      try {
        const result = await submit();
        dialog.close();
        resolve(result);
      } catch (error) {
        if (!dialog.open) show(dialog);
        throw error;
      } finally {
        pending = false;
      }
    }

    /** @param {Event} event */
    async function askFirst(event) {
      if (!holdsWork?.() || !event.cancelable) return;
      event.preventDefault();
      const question = { title: "Discard your changes?", text: "They are not saved yet.", action: "Discard", decline: "Keep editing" };
      if (await confirmed(question)) dialog.close();
    }

    const accept = submitButton(action, { kind: danger ? "danger" : "primary" });
    const dialog = openDialog(title, (close) => form(send, children, actions(button(decline, close), accept)));
    dialog.addEventListener("cancel", askFirst);
    dialog.addEventListener("close", () => pending || dialog.open || resolve(undefined));
  });
}

/**
 * Asks before something that is hard to undo. The focus starts on Cancel.
 * @param {{title: string, text: Child, action: string, decline?: string, submit?: () => unknown}} options
 */
export function confirmed({ title, text, action, decline, submit }) {
  async function accept() {
    await submit?.();
    return true;
  }
  return formDialog({ title, action, decline, danger: true, submit: accept }, h("p", { class: "muted" }, text));
}

/**
 * Shows a secret that cannot be had again, until the reader is done with it.
 * @type {(title: string, secret: string, ...about: Child[]) => void}
 */
export function secretDialog(title, secret, ...about) {
  openDialog(title, (close) => [
    about,
    note("warn", "Copy it now. It is shown only this once."),
    h("code", { class: "secret" }, secret),
    actions(copyButton(secret, "primary"), button("Done", close)),
  ], { dismissible: false });
}
