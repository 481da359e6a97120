// Deletes every link of a campaign, as a job.

import { startDelete } from "../api/jobs.js";
import { tagTotals } from "../api/links.js";
import { startDialog } from "../jobs/actions.js";
import { h } from "../lib/dom.js";
import { count, millis } from "../lib/format.js";
import { toast, toastFailure } from "../ui/toast.js";

/** @type {(tag: string, visit: Visit) => Promise<void>} */
export async function deleteDialog(tag, { session, signal }) {
  let links;
  try {
    links = (await tagTotals(tag, signal)).links;
  } catch (error) {
    if (!signal.aborted) toastFailure(error);
    return;
  }
  if (!links) return toast("This campaign has no links.", "bad");
  const all = count(links, "link");
  await startDialog({ title: `Delete ${all}?`, action: `Delete ${all}`, tag, start: () => startDelete(tag) },
    h("p", { class: "muted" },
      `Every link of “${tag}” stops working for the people who have it, also if it is in other campaigns too. `,
      millis(session.deletedFor) ? "You can undo this on the job’s page, which says until when." : "This server cannot undo a delete."));
}
