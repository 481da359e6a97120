// What a job that has ended did, and what it left out.

import { problemsUrl } from "../api/jobs.js";
import { inWords } from "../api/words.js";
import { count, number } from "../lib/format.js";
import { withoutScheme } from "../lib/urls.js";
import { figures } from "../ui/layout.js";
import { problemList } from "../ui/problems.js";
import { note } from "../ui/states.js";
import { namesOf } from "./words.js";

/**
 * Why a job could not go on, or "" if it reached its end. The error of one that did only counts its failures.
 * @type {(job: Api.Job) => string}
 */
export const whyStopped = ({ error }) => (error && !/^\d+ of \d+ \w+ failed$/.test(error) ? inWords(error) : "");

/** @type {(job: Api.Job) => Child} */
export const outcome = (job) => [
  whyStopped(job) && note("bad", whyStopped(job)),
  job.state === "cancelled" && note("warn", cancelledText(job)),
  counts(job),
  problems(job),
  warnings(job),
];

/** @param {Api.Job} job */
function cancelledText({ kind, dryRun }) {
  if (dryRun) return "This job was cancelled. It changed no link.";
  return `This job was cancelled. ${kind === "edit" ? "The links that it had changed were put back." : "What it had done by then stays."}`;
}

/** @param {Api.Job} job */
export function counts(job) {
  const { upload, dryRun, done, changed, failed, left } = job;
  if (upload) {
    return figures([
      [dryRun ? "New links" : "Links created", number(upload.created)],
      ["Have a link already", number(upload.existing)],
      upload.updated > 0 && [dryRun ? "Links to update" : "Links updated", number(upload.updated)],
      ["Rows left out", number(failed)],
    ]);
  }
  return figures([
    [namesOf(job).did, number(changed)],
    left > 0 && ["Left as they are", number(left)],
    ["Failed", number(failed)],
    ["Looked at", number(done)],
  ]);
}

/**
 * The rows or links that failed or were left.
 * @type {(job: Api.Job) => Child}
 */
export function problems({ id, kind, dryRun, failed, left, problems: first }) {
  if (!first?.length) return undefined;
  const failures = kind === "upload" ? `${count(failed, "row")} ${dryRun ? "will get" : "got"} no link` : `${count(failed, "link")} failed`;
  const headline = [failed && failures, left && `${count(left, "link")} left, because of a later change`].filter(Boolean).join("; ");
  return problemList(headline, first.map(({ line, shortUrl, ref, detail }) => {
    const place = line ? `Line ${line}` : withoutScheme(shortUrl ?? "");
    return [ref ? `${place} (${ref})` : place, detail];
  }), problemsUrl(id));
}

/** @type {(job: Api.Job) => Child} */
export const warnings = (job) => [
  job.warnings?.map((text) => note("warn", inWords(text))),
  problemList("Worth a look", job.upload?.warnings.map(({ line, detail }) => [line > 1 ? `Line ${line}` : "", detail]) ?? []),
];
