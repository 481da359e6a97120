// What the check of a recipient file has found.

import { counts, problems, warnings, whyStopped } from "../jobs/outcome.js";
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
  const { upload: report, state, total, failed } = check;
  if (whyStopped(check)) return note("bad", whyStopped(check));
  if (!report || state === "cancelled") return note("bad", "The check was cancelled, or its file removed. Choose the file again.");
  if (!report.urlColumn) return note("info", "Choose the column that holds each recipient’s destination.");
  if (report.columns.some((column) => column.undecided)) return note("info", "To go on, say above what the passwords are for.");
  if (!total) return note("warn", "This file has no rows under its header.");

  const undecided = report.repeated > 0 && !answered;
  return [
    counts(check),
    problems(check) || (!undecided && note("good", `${count(total, "row")} passed the check.`)),
    warnings(check),
    rowChanges(report),
    undecided
      ? note("info", "To go on, choose above what the recipients who have a link should get.")
      : failed < total && actions(submitButton(actionOf(report)), hint("This check has changed nothing.")),
  ];
}

/** @param {Api.Upload} report */
function actionOf({ created, updated }) {
  if (created) return updated ? "Create and update links" : "Create links";
  return updated ? `Update ${count(updated, "link")}` : "Get the file with links";
}
