// Follows a job that runs on the server until it ends.

import { hasStatus, pause } from "../api/http.js";
import { cancelJob, getJob } from "../api/jobs.js";
import { inWords } from "../api/words.js";
import { fill, h } from "../lib/dom.js";
import { progressBar } from "../ui/progress.js";
import { note } from "../ui/states.js";
import { namesOf } from "./words.js";

/** Seconds between looks at a job. Most end soon, and each look counts against the key's rate. */
const FIRST_PAUSE = 0.2;
const LONGEST_PAUSE = 2;

/**
 * Shows a job's progress in a box, and gives the job once it has ended. The signal ends the showing, and not the job.
 * @param {HTMLElement} box
 * @param {Api.Job} job
 * @param {AbortSignal} signal
 * @param {object} [parts]
 * @param {Child} [parts.control] stands beside the bar
 * @param {(job: Api.Job) => void} [parts.seen] is told of each look at the running job
 */
export async function followJob(box, job, signal, { control, seen } = {}) {
  if (job.state !== "running") return job;
  const bar = progressBar(namesOf(job).doing, control);
  const notes = h("div", { class: "slot stack" });
  fill(box, bar.element, notes);
  let unreachable = false;
  for (let seconds = FIRST_PAUSE; job.state === "running"; seconds = Math.min(seconds * 1.3, LONGEST_PAUSE)) {
    bar.set(job.done, job.total);
    showNotes(notes, job, unreachable);
    seen?.(job);
    await pause(seconds, signal);
    try {
      job = await getJob(job.id, signal);
      unreachable = false;
    } catch (error) {
      if (signal.aborted || hasStatus(error, 404)) throw error;
      unreachable = true;
    }
  }
  return job;
}

/**
 * Notes that stay the same are not drawn again, or a screen reader would repeat them.
 * @type {(box: HTMLElement, job: Api.Job, unreachable: boolean) => void}
 */
function showNotes(box, { cancelling, kind, waiting, warnings }, unreachable) {
  const texts = [
    unreachable && "The server does not answer just now, so this may be out of date. The job does not need this page.",
    cancelling && (kind === "edit" ? "Cancelling: the links that were changed are being put back." : "Cancelling."),
    waiting && `Waiting. ${inWords(waiting)} The job goes on by itself.`,
    ...(warnings ?? []).map(inWords),
  ].filter(Boolean);
  if (box.textContent !== texts.join("")) fill(box, texts.map((text) => note("warn", text)));
}

/**
 * Follows a dry run, whose answer only this page wants: the signal also cancels the job.
 * @type {(box: HTMLElement, started: Api.Job, signal: AbortSignal) => Promise<Api.Job>}
 */
export async function followDryRun(box, started, signal) {
  try {
    signal.throwIfAborted();
    const job = await followJob(box, started, signal);
    signal.throwIfAborted();
    return job;
  } catch (error) {
    // It changes nothing, so it does no harm if it cannot be stopped.
    if (signal.aborted) cancelIfRunning(started.id).catch(() => {});
    throw error;
  }
}

/** @param {string} id */
async function cancelIfRunning(id) {
  const { state } = await getJob(id);
  if (state === "running") await cancelJob(id);
}
