// What jobs, their states and their changes are called.

import { h } from "../lib/dom.js";
import { dateTime, number } from "../lib/format.js";
import { badge, longText } from "../ui/layout.js";

/**
 * A job's name, what it does while it runs, and what it has done to the links that it counts as changed.
 * @typedef {{title: string, doing: string, did: string}} Names
 */

/** @type {Record<Api.Job["kind"], Names>} */
const KINDS = {
  upload: { title: "Upload", doing: "Creating links", did: "Changed" },
  import: { title: "Import", doing: "Importing links", did: "Made or updated" },
  edit: { title: "Retarget", doing: "Changing links", did: "Changed" },
  delete: { title: "Delete links", doing: "Deleting links", did: "Deleted" },
  undo: { title: "Undo", doing: "Undoing the job", did: "Links undone" },
  erase: { title: "Erasure", doing: "Erasing links", did: "Erased" },
  reindex: { title: "Search index", doing: "Indexing links for search", did: "Indexed" },
};

/** @type {(job: Api.Job) => Names} */
export function namesOf({ kind, dryRun, edit }) {
  if (dryRun && kind === "upload") return { title: "Check of a file", doing: "Checking the file", did: "Would change" };
  if (dryRun) return { title: `${KINDS[kind].title}, only counted`, doing: "Counting links", did: "Found" };
  if (!edit || edit.longUrl || edit.replacePrefix) return KINDS[kind];
  if (typeof edit.disabled === "boolean") return { ...KINDS.edit, title: edit.disabled ? "Disable links" : "Enable links" };
  return { ...KINDS.edit, title: "Change of expiry" };
}

/** @type {(job: Api.Job) => HTMLElement} */
export function jobBadge({ state, cancelling, waiting, failed, left }) {
  if (state === "running") return cancelling ? badge("Cancelling", "warn") : waiting ? badge("Waiting", "warn") : badge("Running");
  if (state === "cancelled") return badge("Cancelled", "warn");
  if (state === "failed") return badge(failed ? `${number(failed)} failed` : "Failed", "bad");
  return left ? badge(`Finished, ${number(left)} left`, "warn") : badge("Done", "good");
}

/** @param {string} url */
const shownUrl = (url) => longText(url, h("strong", { class: "url" }, url));

/**
 * Names a change to a campaign's links.
 * @type {(change: Api.TagChange) => HTMLElement}
 */
export const changeInWords = ({ longUrl, replacePrefix, disabled, expiresAt }) =>
  h("p", {},
    longUrl && ["Send every link to ", shownUrl(longUrl), " "],
    replacePrefix && [
      "Replace ", shownUrl(replacePrefix.from), " with ", shownUrl(replacePrefix.to), " at the start of each destination. ",
    ],
    disabled === true && "Disable every link. ",
    disabled === false && "Enable every link. ",
    expiresAt && ["Let every link expire on ", h("strong", {}, dateTime(expiresAt)), "."],
    expiresAt === null && "Remove the expiry from every link.");
