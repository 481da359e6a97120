// The jobs of a workspace or a campaign, newest first.

import { withQuery } from "../api/http.js";
import { listJobs } from "../api/jobs.js";
import { fullPage } from "../api/pages.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { campaignPath, jobAddress } from "../lib/urls.js";
import { whenAndWho } from "../links/changes.js";
import { LIST_IS_STALE, tagList } from "../links/parts.js";
import { bar, hint, pageHeader, table } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty } from "../ui/states.js";
import { jobBadge, namesOf } from "./words.js";

const PAGE_SIZE = 25;
const REFRESH_SECONDS = 5;

/** @param {Visit} visit */
export const jobsPage = (visit) => [
  pageHeader("Jobs", "Uploads and changes to whole campaigns run on the server, also when this page is closed."),
  jobList(visit),
];

/**
 * @param {Visit} visit
 * @param {string} [tag] absent for all of the workspace's
 */
export function jobList(visit, tag) {
  const { session, signal } = visit;
  const noJobs = () => empty({ icon: "clock", title: "No jobs yet", text: "Uploads, retargets and deletes will be listed here." });
  const results = pagedList(visit, {
    noun: "job",
    address: (cursor) => withQuery(tag ? campaignPath(tag, "jobs") : "/-/jobs", { cursor, workspace: session.workspace }),
    get: (cursor) => fullPage((query) => listJobs({ ...query, partial: false }, signal), "jobs", { tag, cursor }, PAGE_SIZE),
    size: ({ jobs }) => jobs.length,
    draw: ({ jobs }, nothing) => (jobs.length ? jobTable(jobs, !tag) : nothing || noJobs()),
  });
  return [results.keepFresh(LIST_IS_STALE, REFRESH_SECONDS), h("div", { class: "card flush" }, results.element)];
}

/** @type {(jobs: Api.Job[], withCampaign: boolean) => HTMLElement} */
const jobTable = (jobs, withCampaign) =>
  table("Jobs", [
    { label: "Job", kind: "lead", cell: titleCell },
    withCampaign && { label: "Campaign", cell: ({ tag }) => tag && tagList([tag]) },
    { label: "Status", kind: "tight", cell: jobBadge },
    { label: "Progress", kind: "number", cell: progressCell },
  ], jobs);

/** @param {Api.Job} job */
function titleCell(job) {
  const { title } = namesOf(job);
  return [
    h("a", { href: jobAddress(job.id) }, job.dryRun ? title : h("strong", {}, title)),
    hint(whenAndWho(job.createdAt, job.createdBy)),
  ];
}

/** @param {Api.Job} job */
const progressCell = ({ state, done, total }) =>
  total > done ? [`${number(done)} of ${number(total)}`, state === "running" && bar(done / total)] : number(done);
