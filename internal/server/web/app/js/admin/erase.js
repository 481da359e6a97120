// Erases a person's links for good: first a count, then the job.

import { Problem } from "../api/http.js";
import { startErasure } from "../api/jobs.js";
import { startDialog } from "../jobs/actions.js";
import { followDryRun } from "../jobs/follow.js";
import { warnings } from "../jobs/outcome.js";
import { fill, focusOn, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { actions, button, submitButton } from "../ui/buttons.js";
import { field, form, input, row } from "../ui/form.js";
import { card, hint, pageHeader } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { suggestTags } from "../ui/tag-suggestions.js";
import { variants } from "../ui/variants.js";

const FOR_GOOD = "The links stop working, and their destinations, titles and refs are removed, also from their history. " +
  "Uploaded files that have the person are removed whole, with their results. This cannot be undone.";

/** @param {Visit} visit */
export function erasePage({ signal }) {
  const fields = erasureFields();
  const result = h("div", { class: "slot stack" });
  let counting = new AbortController();

  /** A count holds only for the form as it was. */
  function discardCount() {
    counting.abort();
    counting = new AbortController();
    fill(result);
  }

  async function countLinks() {
    discardCount();
    const until = AbortSignal.any([signal, counting.signal]);
    const erasure = fields.value();
    try {
      const job = await followDryRun(result, await startErasure({ ...erasure, dryRun: true }), until);
      if (job.state !== "done") throw new Problem(0, job.error || "The count was cancelled.");
      fill(result, found(erasure, job));
      focusOn(result.querySelector("h2"));
    } catch (error) {
      if (until.aborted) return;
      fill(result);
      throw error;
    }
  }

  const controls = h("div", { class: "stack", oninput: discardCount }, fields.elements, actions(submitButton("Count the links")));
  return [
    pageHeader("Erase data", "When a person asks to be forgotten, this removes their links from the workspace for good."),
    h("div", { class: "card" }, form(countLinks, controls)),
    result,
  ];
}

function erasureFields() {
  const ref = input("ref", { required: true });
  const tag = suggestTags(input("tag", { required: true }));
  const containing = input("containing", { required: true, placeholder: "ada@example.com" });
  /** @type {import("../ui/variants.js").Variant<Api.Erasure>[]} */
  const kinds = [
    {
      label: "By ref",
      hint: "Links of any campaign that have it, or had it.",
      panel: row(field("Ref", ref, "The whole ref, as in the recipient file.")),
      value: () => ({ ref: ref.value.trim() }),
    },
    {
      label: "By text in the destination",
      hint: "Links of one campaign that have it, or had it.",
      panel: row(field("Campaign tag", tag), field("Text", containing, "At least 3 characters.")),
      value: () => ({ tag: tag.value.trim(), containing: containing.value.trim() }),
    },
  ];
  return variants("Which links?", kinds);
}

/** @type {(erasure: Api.Erasure, counted: Api.Job) => HTMLElement} */
function found(erasure, counted) {
  const { ref, tag, containing } = erasure;
  const which = ref ? `with the ref “${ref}”` : `of “${tag}” with “${containing}” in the destination`;
  const links = count(counted.changed, "link");
  // A file may have the person although no link does.
  const action = counted.changed ? `Erase ${links}` : "Erase from uploaded files";
  const ask = () => startDialog({ title: `${action} for good?`, action: "Erase for good", start: () => startErasure(erasure) },
    h("p", {}, `This erases every link ${which}.`),
    note("warn", FOR_GOOD));
  return card(`Found ${links}`,
    h("p", {}, `The count is of links ${which}, deleted ones included.`),
    warnings(counted),
    note("warn", FOR_GOOD),
    actions(button(action, ask, { kind: "danger" }), hint("Nothing has been erased yet.")));
}
