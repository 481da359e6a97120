// One job: its progress while it runs, then what it did, its files and the way to undo it.

import { hasStatus, withQuery } from "../api/http.js";
import { getJob, resultUrl } from "../api/jobs.js";
import { can } from "../api/session.js";
import { fill, h, refill } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { campaignPage, campaignPath, jobAddress } from "../lib/urls.js";
import { whenAndWho } from "../links/changes.js";
import { actions, button, downloadButton, linkButton } from "../ui/buttons.js";
import { backLink, card, facts, hint, pageHeader } from "../ui/layout.js";
import { empty, failure } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { cancelDialog, removeDialog, undoDialog } from "./actions.js";
import { followJob } from "./follow.js";
import { outcome, whyStopped } from "./outcome.js";
import { changeInWords, jobBadge, namesOf } from "./words.js";

const GOES_ON = "This runs on the server. You can close this page, and find it again under Jobs.";
const SENT = "The command ringlet import is sending the rows. It lists those that fail or are left.";

/** @param {Visit} visit */
export async function jobPage({ session, params: [id], signal }) {
  const first = await getJob(id, signal).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
  if (!first) return missingJob();
  const status = h("span", { role: "status" });
  const about = h("div", { class: "card" });
  const body = h("div", { class: "page-part" });
  const holds = hint("Visitors follow the change already. The job is storing it in each link.");
  const cancel = mayChange(session, first) && button("Cancel", () => cancelDialog(first));

  /** @param {Api.Job} job */
  function showStatus(job) {
    const now = jobBadge(job);
    if (now.textContent !== status.textContent) fill(status, now);
    holds.hidden = job.kind !== "edit" || Boolean(job.cancelling || job.warnings?.length);
  }

  /** @param {Api.Job} job */
  async function show(job) {
    fill(about, aboutJob(job, status));
    const running = h("div", { class: "stack" });
    if (job.state === "running") fill(body, running, h("div", {}, holds, hint(job.kind === "import" ? SENT : GOES_ON)));
    const ended = await followJob(running, job, signal, { control: cancel, seen: showStatus });
    showStatus(ended);
    refill(about, aboutJob(ended, status));
    refill(body, filesPart(session, ended, remove), card("Result", outcome(ended), undoPart(ended)));
  }

  /** @param {unknown} error */
  const showFailure = (error) => signal.aborted || fill(body, failure(error, reload));

  /** @type {() => Promise<unknown>} */
  const reload = () => getJob(id, signal).then(show).catch(showFailure);

  /** @param {Api.Job} job */
  async function remove(job) {
    if (!(await removeDialog(job))) return;
    toast("Files removed");
    await reload();
  }

  show(first).catch(showFailure);
  return [
    can(session, "read") && backLink("Jobs", "/-/jobs"),
    pageHeader(namesOf(first).title),
    about,
    body,
  ];
}

/** @type {(session: Api.Session, job: Api.Job) => boolean} */
const mayChange = (session, { kind, createdBy }) => can(session, kind === "erase" || !createdBy ? "admin" : "write");

/** @type {(job: Api.Job, status: HTMLElement) => HTMLElement} */
const aboutJob = ({ tag, edit, createdAt, createdBy, endedAt, undoes, undoneBy }, status) =>
  facts([
    ["Status", status],
    tag && ["Campaign", h("a", { href: campaignPage(tag) }, tag)],
    edit && ["Change", changeInWords(edit)],
    ["Started", whenAndWho(createdAt, createdBy)],
    endedAt && ["Ended", dateTime(endedAt)],
    undoes && ["Undoes", h("a", { href: jobAddress(undoes) }, "The earlier job")],
    undoneBy && ["Undone by", h("a", { href: jobAddress(undoneBy) }, "A later job")],
  ]);

/** @type {(job: Api.Job) => Child} */
const undoPart = (job) =>
  job.canUndo && actions(button("Undo", () => undoDialog(job), { icon: "undo" }), hint(`Possible until ${dateTime(job.keptUntil)}.`));

/**
 * An upload's files, for those who may read them.
 * @type {(session: Api.Session, job: Api.Job, remove: (job: Api.Job) => unknown) => Child}
 */
function filesPart(session, job, remove) {
  const { id, kind, state, tag, dryRun, hasFiles, hasResult, upload, keptUntil } = job;
  if (kind !== "upload") return undefined;
  if (!hasFiles) return hint("This job’s files have been removed, or are only for its uploader and the workspace’s admins.");
  const writable = can(session, "write");
  const unfinished = dryRun || state === "cancelled" || whyStopped(job);
  return card("Files",
    h("p", { class: "muted" },
      "They may hold personal data, so only the uploader and the workspace’s admins can read them. ",
      `They are kept until ${dateTime(keptUntil)}.`),
    actions(
      hasResult && downloadButton("Download the file with links", resultUrl(id), "primary"),
      hasResult && upload?.workbook && downloadButton("Download as CSV", resultUrl(id, "csv")),
      writable && unfinished && tag &&
        linkButton("Go on with this file", withQuery(campaignPath(tag, "upload"), { file: id }), { icon: "upload" }),
      writable && button("Remove", () => remove(job), { icon: "trash", kind: "quiet danger" })));
}

const missingJob = () =>
  empty({
    icon: "search",
    title: "Job not found",
    text: "It is of another workspace, or so old that it is no longer kept.",
    action: linkButton("Go to Home", "/-/"),
    as: "h1",
  });
