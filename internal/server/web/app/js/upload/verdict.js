// What the check of a recipient file has found.

import { inWords } from "../api/words.js";
import { counts, problems, warnings } from "../jobs/outcome.js";
import { count } from "../lib/format.js";
import { actions, submitButton } from "../ui/buttons.js";
import { hint } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { rowChanges } from "./existing.js";

/**
 * It ends with the button that runs the upload, if that can go ahead.
 * @param {Api.Job} check a dry run that has ended
 * @param {boolean} answered whether the reader has said what rows do whose refs have links
 * @returns {Child}
 */
export function verdict(check, answered) {
  const { upload: report, state, error, done, total, failed } = check;
  const readAll = report && state !== "cancelled" && done >= total && (state === "done" || failed > 0);
  if (!readAll) return note("bad", inWords(error || "The check was cancelled. Choose the file again."));
  if (!report.urlColumn) return note("info", "Choose the column that holds each recipient’s destination.");
  if (!total) return note("warn", "This file has no rows under its header.");

  const undecided = report.repeated > 0 && !answered;
  return [
    counts(check),
    problems(check) || (!undecided && note("good", `${count(total, "row")} passed the check.`)),
    warnings(check),
    rowChanges(report),
    undecided
      ? note("info", "To go on, choose above what the recipients who have a link should get.")
      : failed < total && actions(submitButton(actionOf(report)), hint("The check has made and changed no link.")),
  ];
}

/** @param {Api.Upload} report */
function actionOf({ created, updated }) {
  if (created) return updated ? "Create and update links" : "Create links";
  return updated ? `Update ${count(updated, "link")}` : "Get the file with links";
}
