// The jobs that a campaign's page shows above all else: those that run, or the one that ended last.

import { listJobs } from "../api/jobs.js";
import { fill, h, refill } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { jobAddress } from "../lib/urls.js";
import { linkButton } from "../ui/buttons.js";
import { note } from "../ui/states.js";
import { followJob } from "./follow.js";
import { jobBadge, namesOf } from "./words.js";

/** How long a job that has ended is still shown. */
const SHOWN_MILLIS = 24 * 3_600_000;

/** @type {(tag: string, signal: AbortSignal) => Promise<Child>} */
export async function recentJobs(tag, signal) {
  let jobs;
  try {
    jobs = (await listJobs({ tag, limit: 25 }, signal)).jobs.filter(({ dryRun }) => !dryRun);
  } catch {
    return note("warn", "This campaign’s jobs could not be loaded just now, so one may be running.");
  }
  const running = jobs.filter(({ state }) => state === "running");
  if (running.length) return running.map((job) => runningJob(job, signal));
  const [last] = jobs;
  return last?.endedAt && Date.now() - Date.parse(last.endedAt) < SHOWN_MILLIS && endedJob(last);
}

/** @type {(job: Api.Job, signal: AbortSignal) => HTMLElement} */
function runningJob(job, signal) {
  const box = h("div", { class: "slot stack" });
  followJob(box, job, signal, { control: linkButton("Open the job", jobAddress(job.id)) })
    .then((ended) => refill(box, endedJob(ended)), () => fill(box));
  return box;
}

/** @param {Api.Job} job */
const endedJob = (job) =>
  h("p", { class: "actions hint", role: "status" },
    "Last job:",
    h("a", { href: jobAddress(job.id) }, `${namesOf(job).title}, ${dateTime(job.createdAt)}`),
    jobBadge(job));
