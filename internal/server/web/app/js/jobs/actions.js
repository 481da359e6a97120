// The dialogs that start, cancel and undo jobs, and remove their files.

import { hasStatus, Problem } from "../api/http.js";
import { cancelJob, listJobs, removeFiles, startUndo } from "../api/jobs.js";
import { fill, h } from "../lib/dom.js";
import { go } from "../lib/navigation.js";
import { jobAddress } from "../lib/urls.js";
import { confirmed, formDialog } from "../ui/dialog.js";

/** The kinds of which a campaign has one at a time. */
const EXCLUSIVE = ["edit", "delete", "undo"];

/**
 * Asks, starts a job, and goes to its page. If another job of the campaign is in the way, the dialog leads to that one.
 * @param {{title: string, action: string, tag?: string, start: () => Promise<Api.Job>}} options
 * @param {...Child} children
 */
export async function startDialog({ title, action, tag, start }, ...children) {
  const other = h("p", { class: "slot" });

  async function submit() {
    fill(other);
    try {
      return await start();
    } catch (error) {
      const running = tag && hasStatus(error, 409) && (await jobInTheWay(tag));
      if (!running) throw error;
      fill(other, h("a", { href: jobAddress(running.id) }, "Open the running job"));
      throw new Problem(409, "Nothing was started, because another job is changing this campaign. Wait for it to end, or cancel it.");
    }
  }

  const job = await formDialog({ title, action, danger: true, submit }, children, other);
  if (job) go(jobAddress(job.id));
}

/** @param {string} tag */
async function jobInTheWay(tag) {
  const { jobs } = await listJobs({ tag, state: "running" });
  return jobs.find(({ kind }) => EXCLUSIVE.includes(kind));
}

/** @type {Partial<Record<Api.Job["kind"], string>>} */
const AFTER_CANCEL = {
  edit: "Visitors go where they went before, and the links that it has changed are put back.",
  upload: "It stops where it is. The links that it has made stay, unless you then undo it.",
  import: "The command that sends its rows stops. The links that it has made stay, unless you then undo it.",
  delete: "It stops where it is. The links that it has deleted stay deleted, unless you then undo it.",
  erase: "It stops where it is. What it has erased cannot be brought back.",
};

/** @param {Api.Job} job */
export function cancelDialog({ id, kind, dryRun }) {
  const text = (!dryRun && AFTER_CANCEL[kind]) || "It stops where it is.";
  return confirmed({ title: "Cancel this job?", text, action: "Cancel the job", decline: "Let it run", submit: () => cancelJob(id) });
}

/** @type {Partial<Record<Api.Job["kind"], string>>} */
const AFTER_UNDO = {
  upload: "The links that this upload made are deleted, and stop working for anyone who was sent one. Those that it updated are put back.",
  import: "The links that this import made are deleted, and stop working for anyone who has one. Those that it updated are put back.",
  edit: "Each link that this job changed becomes what it was before.",
  delete: "The links that this job deleted work again, with their clicks.",
};

/** @param {Api.Job} job */
export const undoDialog = ({ id, kind, tag }) =>
  startDialog({ title: "Undo this job?", action: "Undo the job", tag: tag ?? undefined, start: () => startUndo(id) },
    h("p", { class: "muted" }, AFTER_UNDO[kind], " Links that have been changed since are left as they are, and listed."));

/** @param {Api.Job} job */
export function removeDialog({ id }) {
  const text = "The file that was sent, the file with links and the lists of problems are removed from the server for good, " +
    "also for the other jobs that used this file. The links stay.";
  return confirmed({ title: "Remove the files?", text, action: "Remove the files", submit: () => removeFiles(id) });
}
