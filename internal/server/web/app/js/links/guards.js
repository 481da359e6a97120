// The part of a link's form that sets its password and its click limit.

import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { disclosure, field, input, row, select, setOptions } from "../ui/form.js";

/** @typedef {Partial<Pick<Api.Link, "hasPassword" | "maxClicks" | "clicksUsed">>} Guards */

/** @param {Props} props */
export const clicksInput = (props) => input("maxClicks", { type: "number", required: true, min: 1, max: 1_000_000_000, ...props });

/** @param {Guards} stored */
export function guardFields(stored) {
  const password = passwordFields(stored);
  const limit = limitFields(stored);
  const element = disclosure("Password and click limit", row(password.element, limit.element));
  element.classList.add("guards");
  element.open = Boolean(stored.hasPassword || stored.maxClicks);

  /** What differs from the stored link. Null removes a password or a limit. */
  const edit = () => ({ ...password.edit(), ...limit.edit() });

  return {
    element,
    edit,

    /**
     * Takes a colleague's version, but for what the reader has changed.
     * @param {Guards} theirs
     */
    merge(theirs) {
      password.merge(theirs);
      limit.merge(theirs);
    },

    /**
     * Nobody can tell whether a link's password is the one that was entered.
     * @param {Guards} link
     */
    isSavedIn(link) {
      const mine = edit();
      const samePassword = mine.password === undefined || (mine.password === null && !link.hasPassword);
      return samePassword && (mine.maxClicks === undefined || mine.maxClicks === (link.maxClicks ?? null));
    },

    clear() {
      password.clear();
      limit.clear();
    },
  };
}

/** @param {Guards} link */
const passwordOptions = ({ hasPassword }) =>
  hasPassword
    ? [["keep", "Keep the password"], ["set", "Change the password"], ["remove", "Remove the password"]]
    : [["keep", "No password"], ["set", "Ask for a password"]];

/** @param {Guards} stored */
function passwordFields(stored) {
  const action = select("", passwordOptions(stored));
  // Browsers and password managers must not take this for the reader's own sign-in.
  const unmanaged = { autocomplete: "new-password", "data-1p-ignore": true, "data-bwignore": true, "data-lpignore": "true" };
  const box = input("password", { type: "password", required: true, ...unmanaged });
  const boxField = field("New password", box, "Visitors type it before they are sent on. Note it down: it is never shown again.");
  const slot = h("div", { class: "slot" });

  /** The box is in the page only while it is wanted, so that nothing can fill it in unseen. */
  function update() {
    if (action.value !== "set") box.value = "";
    fill(slot, action.value === "set" && boxField);
  }

  action.addEventListener("input", update);
  return {
    element: h("div", { class: "stack" }, field("Password", action), slot),
    /** @returns {Pick<Api.LinkEdit, "password">} */
    edit: () => (action.value === "keep" ? {} : { password: action.value === "set" ? box.value : null }),
    /** @param {Guards} theirs */
    merge: (theirs) => setOptions(action, passwordOptions(theirs), action.value),
    clear() {
      action.value = "keep";
      update();
    },
  };
}

/** @param {Guards} stored */
function limitFields(stored) {
  const kind = select("", [["none", "No limit"], ["once", "One click (a one-time link)"], ["many", "A number of clicks…"]]);
  const box = clicksInput({});
  const boxField = field("Number of clicks", box);
  const effect = h("p", { class: "hint slot", role: "status" });

  function value() {
    if (kind.value === "none") return null;
    return kind.value === "once" ? 1 : Number(box.value);
  }

  function update() {
    boxField.hidden = kind.value !== "many";
    const used = stored.clicksUsed ?? 0;
    const limit = value();
    const text = kind.value === "none" ? "" : [
      "After that the link is as if expired. Bots and link previews use none.",
      used > 0 && `${count(used, "click is", "clicks are")} used already${limit && limit <= used ? ", so nobody more gets through" : ""}.`,
    ].filter(Boolean).join(" ");
    if (effect.textContent !== text) fill(effect, text);
  }

  /** @param {Guards} link */
  function show({ maxClicks }) {
    if (!maxClicks) kind.value = "none";
    else kind.value = maxClicks === 1 ? "once" : "many";
    box.value = kind.value === "many" ? String(maxClicks) : "";
    update();
  }

  const isChanged = () => value() !== (stored.maxClicks ?? null);
  show(stored);
  return {
    element: h("div", { class: "stack", oninput: update }, field("Click limit", kind), boxField, effect),
    /** @returns {Pick<Api.LinkEdit, "maxClicks">} */
    edit: () => (isChanged() ? { maxClicks: value() } : {}),
    /** @param {Guards} theirs */
    merge(theirs) {
      if (!isChanged()) show(theirs);
      stored = theirs;
      update();
    },
    clear: () => show({}),
  };
}
