// Changes every link of a campaign: first a preview that stores nothing, then a job.

import { startEdit } from "../api/jobs.js";
import { previewEdit, tagTotals } from "../api/links.js";
import { startDialog } from "../jobs/actions.js";
import { changeInWords } from "../jobs/words.js";
import { fill, h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { withoutScheme } from "../lib/urls.js";
import { actions, button, submitButton } from "../ui/buttons.js";
import { form } from "../ui/form.js";
import { card, difference, hint, table } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { changeFields } from "./change.js";
import { REGION_MISSING, showResult, tally } from "./tally.js";

/** @param {Visit} visit */
export function retargetTab({ params: [tag], signal }) {
  const fields = changeFields();
  const result = h("div", { class: "slot" });
  /** Counts edits of the form: a preview holds only for the form as it was. */
  let version = 0;

  function discardPreview() {
    version++;
    fill(result);
  }

  async function preview() {
    discardPreview();
    const change = fields.value();
    const previewed = version;
    const page = await previewEdit(tag, change, signal);
    const total = page.next ? (await tagTotals(tag, signal)).links : page.examined;
    if (previewed !== version) return;

    function keepTokens() {
      discardPreview();
      fields.suggestPrefix(prefixFor(page.samples));
    }

    const wipes = Boolean(change.longUrl) && page.destinations > 1;
    const applyButton = button(`Change ${scopeOf(page)}`, () => applyDialog(tag, change, page), { kind: wipes ? undefined : "primary" });
    showResult(result, "Preview",
      changeInWords(change),
      wipes && note("bad", h("p", {}, tokensLost(page)), button("Replace the start instead", keepTokens, { kind: "primary" })),
      elsewhereNote(page),
      page.next &&
        note("info", `This covers the newest ${number(page.examined)} links of ${number(total ?? 0)}. The change applies to all of them.`),
      page.incomplete && note("warn", REGION_MISSING),
      tally(page, "Will change", "cannot be changed"),
      sampleTable(page.samples.filter(({ from, to }) => from !== to).slice(0, 5)),
      page.changed || page.next
        ? actions(applyButton, hint("Nothing has changed yet."))
        : !page.incomplete && note("info", page.examined ? "No link would change." : "This campaign has no links."));
  }

  const controls = h("div", { class: "stack", oninput: discardPreview }, fields.elements, actions(submitButton("Preview")));
  return [card("Change every link of this campaign", form(preview, controls)), result];
}

/** @param {Api.TagEdited} page */
const scopeOf = ({ next, changed }) => (next ? "every matching link" : count(changed, "link"));

/** @param {Api.TagEdited} page */
const tokensLost = ({ next, destinations }) =>
  `These links have ${next ? "at least " : ""}${number(destinations)} different destinations. ` +
  "Giving them all the same one wipes every recipient’s token, and whatever else tells their URLs apart.";

/** @type {(page: Api.TagEdited) => Child} */
function elsewhereNote({ next, otherDestinations }) {
  if (!otherDestinations) return undefined;
  return note("warn",
    `${next ? "At least " : ""}${count(otherDestinations, "link")} will still send some visitors elsewhere, by a rule or a split. `,
    "“Replace the start” changes those destinations too.");
}

/** @type {(tag: string, change: Api.TagChange, page: Api.TagEdited) => Promise<void>} */
function applyDialog(tag, change, page) {
  const wipes = change.longUrl && page.destinations > 1;
  const action = wipes ? "Wipe the tokens and apply" : "Apply the change";
  return startDialog({ title: `Change ${scopeOf(page)}?`, action, tag, start: () => startEdit(tag, change) },
    changeInWords(change),
    wipes && note("warn", tokensLost(page)),
    elsewhereNote(page),
    change.longUrl && !wipes && page.next && note("warn", "If older links have a recipient’s token in their destination, this wipes it."),
    h("p", { class: "muted" },
      `This applies to everyone who has a link of “${tag}”, and can be undone on the job’s page. `,
      "If a link is a permanent redirect (301 or 308), a browser that has already opened it may miss the change for up to a day."));
}

/**
 * Guesses the replacement that keeps what tells destinations apart: their query, or else the end of their path.
 * @param {Api.TagEdited["samples"]} samples of links that would all get one destination
 */
function prefixFor(samples) {
  /** @param {string} url */
  const page = (url) => url.replace(/[?#].*/s, "");
  const pages = samples.map(({ from }) => page(from));
  const to = page(samples[0]?.to ?? "");
  if (pages.every((each) => each === pages[0])) return { from: pages[0] ?? "", to };
  let from = pages[0];
  while (from && !(from.endsWith("/") && pages.every((each) => each.startsWith(from)))) from = from.slice(0, -1);
  return { from, to: to.replace(/\/?$/, "/") };
}

/** @param {Api.TagEdited["samples"]} samples */
const sampleTable = (samples) =>
  samples.length > 0 && table("Examples", [
    { label: "Example", cell: ({ shortUrl }) => withoutScheme(shortUrl) },
    { label: "Destination", kind: "lead", cell: ({ from, to }) => difference(from, to) },
  ], samples);
