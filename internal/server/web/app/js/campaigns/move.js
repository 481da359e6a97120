// Gives every link of a campaign to another workspace. Only an operator may. The browser does it, a page at a time.

import { explain } from "../api/http.js";
import { moveTag } from "../api/links.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { campaignPage } from "../lib/urls.js";
import { targetWorkspace, workspaceLink } from "../links/workspaces.js";
import { actions, button, submitButton } from "../ui/buttons.js";
import { confirmed } from "../ui/dialog.js";
import { form, row } from "../ui/form.js";
import { card } from "../ui/layout.js";
import { runSteps } from "../ui/progress.js";
import { note } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { REGION_MISSING, showResult, tally } from "./tally.js";

/** @typedef {import("./tally.js").Counts & {unfinished: string}} Moved unfinished says why it has to be run again, if it has */

/** @param {Visit} visit */
export async function moveTab({ session, params: [tag], signal }) {
  const target = await targetWorkspace(session, signal);
  const result = h("div", { class: "slot stack" });
  const controls = h("fieldset", { class: "stack" }, row(target.element), actions(submitButton("Move links")));

  /** @param {string} workspace */
  async function move(workspace) {
    const text = `Every link of “${tag}” goes to ${workspace}. The workspace ${session.workspace} will no longer see them.`;
    if (!(await confirmed({ title: "Move this campaign?", text, action: `Move to ${workspace}` }))) return;
    controls.disabled = true;
    const moved = await moveAll(result, tag, workspace, signal);
    controls.disabled = false;
    const soFar = `At least ${count(moved.changed, "link")} moved. Running it again is safe, and does the rest.`;
    if (signal.aborted) return toast(`The move of “${tag}” was stopped. ${soFar}`, "bad");
    showResult(result, headline(moved),
      moved.unfinished && note("warn", `${moved.unfinished} ${soFar}`),
      tally(moved, "Moved", "could not be moved"),
      actions(
        moved.unfinished && button("Run again", () => move(workspace), { kind: "primary" }),
        moved.changed > 0 && workspaceLink(workspace, campaignPage(tag), { class: "button" }, `Open the campaign in ${workspace}`)));
  }

  return [
    card("Move this campaign’s links to another workspace",
      h("p", { class: "muted" },
        "Each link keeps working, with its code, clicks and history. The campaign’s earlier click totals stay with this workspace. ",
        "Keep this page open until the move has ended."),
      form(() => void move(target.value()), controls)),
    result,
  ];
}

/** @param {Moved} moved */
function headline({ unfinished, changed, failed }) {
  if (unfinished) return "Not finished";
  if (failed.length) return `Finished, but ${count(failed.length, "link")} could not be moved`;
  return changed ? "Done" : "Nothing was moved";
}

/** @type {(box: HTMLElement, tag: string, workspace: string, signal: AbortSignal) => Promise<Moved>} */
async function moveAll(box, tag, workspace, signal) {
  /** @type {Moved} */
  const moved = { changed: 0, unchanged: 0, failed: [], unfinished: "" };
  try {
    await runSteps(box, "Moving links", signal, async (run) => {
      let cursor = "";
      do {
        const page = await run.step((until) => moveTag(tag, { workspace, limit: 500, cursor }, until));
        moved.changed += page.changed;
        moved.unchanged += page.unchanged;
        moved.failed.push(...page.failed);
        if (page.incomplete) moved.unfinished = REGION_MISSING;
        run.progress(moved.changed);
        cursor = page.next ?? "";
      } while (cursor);
    });
  } catch (error) {
    moved.unfinished = explain(error);
  }
  const notStored = moved.failed.filter(({ status }) => status >= 500).length;
  if (notStored) moved.unfinished ||= `The server could not store the move of ${count(notStored, "link")}.`;
  return moved;
}
