// "Try it as…": asks the server where a visitor would go. That counts no click, and uses none up.

import { explain, hasStatus, pause } from "../api/http.js";
import { tryLink } from "../api/links.js";
import { fill, h } from "../lib/dom.js";
import { rate } from "../lib/format.js";
import { actions, button } from "../ui/buttons.js";
import { openDialog } from "../ui/dialog.js";
import { checkFields } from "../ui/form.js";
import { hint, longText } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { destination, sideList } from "./overview.js";
import { visitorFields } from "./visitor.js";
import { whenInWords } from "./words.js";

/** How long typing must pause before the server is asked, in seconds. */
const PAUSE = 0.2;

/**
 * The link to try, and the rules that it then has.
 * @typedef {() => {link: Omit<Api.Trial, "as">, rules: Api.Rule[]}} Subject
 */

/** @type {Partial<Record<Api.TrialResult["state"], string>>} */
const DEAD_ENDS = {
  scheduled: "The link has not started by then.",
  expired: "The link has expired by then.",
  disabled: "The link is disabled.",
  blocked: "The destination’s host is blocked.",
  "domain-removed": "The link’s domain was removed.",
  "used-up": "The link’s clicks are used up.",
};

/** @type {(result: Api.TrialResult, rules: Api.Rule[]) => Child} */
function reason({ state, rule, destinations }, rules) {
  if (state === "fallback") return "The link has expired or is used up by then, so its destination after expiry applies.";
  if (typeof rule === "number") return [`Rule ${rule + 1} matches. `, rules[rule] && longText(`${whenInWords(rules[rule].when)}.`)];
  if (destinations.length === 0) return undefined;
  return [rules.length ? "No rule matches." : "The link has no rules.", destinations.length > 1 && " The split decides."];
}

/** @type {(result: Api.TrialResult, rules: Api.Rule[]) => Child} */
function verdict(result, rules) {
  const { state, destinations, asksPassword, usesClick } = result;
  const shown = destinations.map(({ longUrl, blocked }) => destination(longUrl, blocked));
  const deadEnd = DEAD_ENDS[state];
  return [
    h("h3", {}, deadEnd ? "This visitor does not get through" : `This visitor goes to${shown.length > 1 ? " one of" : ""}`),
    deadEnd && h("p", {}, deadEnd),
    shown.length > 1 ? sideList(destinations.map(({ share }, i) => [rate(share), shown[i]])) : shown.map((each) => h("div", {}, each)),
    h("p", { class: "muted slot" }, reason(result, rules)),
    asksPassword && hint("They must give the password first."),
    usesClick && hint("A real visit would use up one click of the limit."),
  ];
}

/**
 * Returns a function that opens the dialog. The visitor stays as the reader left it from one time to the next.
 * @param {Subject} subject
 */
export function trialDialog(subject) {
  /** @type {ReturnType<typeof visitorFields> | undefined} */
  let visitor;
  const result = h("div", { class: "verdict", role: "status" });
  let asking = new AbortController();

  /** Only the latest question is ever answered. */
  async function ask() {
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    result.ariaBusy = "true";
    const answer = await answerAfterPause(signal).catch(failure);
    if (signal.aborted) return;
    fill(result, answer);
    result.ariaBusy = null;
  }

  /** @param {AbortSignal} signal */
  async function answerAfterPause(signal) {
    await pause(PAUSE, signal);
    const { link, rules } = subject();
    return verdict(await tryLink({ ...link, as: visitor?.value() }, signal), rules);
  }

  /** @param {unknown} error */
  const failure = (error) => note("warn", h("p", {}, explain(error)), !hasStatus(error, 422) && button("Try again", ask));

  return () => {
    const { link, rules } = subject();
    visitor ??= visitorFields();
    visitor.offerLanguages(rules.flatMap(({ when }) => when.language ?? []));
    const fields = h("div", { oninput: ask }, visitor.element);
    const unsaved = Object.keys(link.edit ?? {}).length > 0;
    fill(result, hint("Asking the server…"));
    const dialog = openDialog("Try it as…", (close) => [
      h("p", { class: "muted" }, `See where a visitor would go${unsaved ? " with what you have entered" : ""}. No click is counted.`),
      fields,
      result,
      actions(button("Done", close)),
    ]);
    dialog.addEventListener("close", () => asking.abort());
    ask();
  };
}

/**
 * The button for a form. A field that is not filled in is pointed out first.
 * @param {Subject} subject
 */
export function trialButton(subject) {
  const open = trialDialog(subject);
  const control = button("Try it as…", () => control.form && checkFields(control.form) && open(), { icon: "person" });
  return control;
}
