// How the events of the audit log are shown.

import { LABELS } from "../api/words.js";
import { inWorkspace } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { capitalized, count, timeFormat } from "../lib/format.js";
import { campaignPage, jobAddress, linkPage, shortName } from "../lib/urls.js";
import { hint, table } from "../ui/layout.js";

/** @type {Record<string, string>} */
export const ACTIONS = {
  "link.created": "Link created",
  "link.updated": "Link edited",
  "link.deleted": "Link deleted",
  "link.restored": "Link restored",
  "link.reverted": "Link reverted",
  "link.moved": "Link moved",
  "link.found": "Link looked up",
  "batch.created": "Batch created",
  "batch.imported": "File imported",
  "tag.updated": "Campaign edited",
  "tag.moved": "Campaign moved",
  "tag.deleted": "Campaign’s links deleted",
  "tag.warmed": "Campaign sent to the edges",
  "tag.warm-cancelled": "Campaign released from the edges",
  "links.erased": "Links erased",
  "job.undone": "Job undone",
  "job.cancelled": "Job cancelled",
  "job.files-removed": "Job’s files removed",
  "key.created": "Key created",
  "key.updated": "Key edited",
  "key.revoked": "Key revoked",
  "member.added": "Member added",
  "member.updated": "Role changed",
  "member.removed": "Member removed",
  "webhook.created": "Webhook added",
  "webhook.updated": "Webhook edited",
  "webhook.rotated": "Webhook’s secret replaced",
  "webhook.deleted": "Webhook removed",
  "domain.added": "Domain added",
  "domain.updated": "Domain edited",
  "domain.removed": "Domain removed",
  "domain.retried": "Certificate tried again",
  "block.added": "Host blocked",
  "block.removed": "Host unblocked",
  "region.drained": "Region drained",
  "region.resumed": "Region resumed",
  "backup.started": "Backup started",
  "session.signed-in": "Signed in",
  "session.signed-out": "Signed out",
  "workspace.entered": "Workspace entered",
  "workspace.listed": "Workspaces listed",
  "move.started": "Move started",
  "move.target-set": "Move’s clicks sent on",
  "move.cancelled": "Move cancelled",
};

const toTheSecond = timeFormat({ dateStyle: "medium", timeStyle: "medium" });

/** @type {(events: Api.Event[], withWorkspace: boolean) => HTMLElement} */
export const eventTable = (events, withWorkspace) =>
  table("Events", [
    { label: "When", kind: "tight", cell: ({ at }) => h("time", { datetime: at }, toTheSecond(at)) },
    { label: "Who", cell: ({ actor }) => h("div", {}, actor.name, actor.kind === "key" && hint("Key ", h("code", {}, actor.id))) },
    withWorkspace && { label: "Workspace", cell: ({ workspace }) => workspace },
    { label: "What", kind: "lead", cell: whatCell },
  ], events);

/** @type {(field: string) => string} */
const labelOf = (field) => LABELS.get(field) ?? capitalized(field);

/** @param {Api.Event} event */
function whatCell(event) {
  const { action, key, fields, count: n, detail, job, workspace } = event;
  const more = [
    n && count(n, action.startsWith("block.") ? "host" : "link"),
    fields?.length && `${action.endsWith(".added") ? "Set" : "Changed"}: ${fields.map(labelOf).join(", ")}`,
    detail && capitalized(detail),
  ].filter(Boolean);
  return [
    h("strong", {}, ACTIONS[action] ?? action), " ", target(event), key && [" ", h("code", { class: "muted" }, key)],
    (more.length > 0 || job) &&
      hint(more.join(". "), job && [more.length > 0 && ". ", h("a", { href: inWorkspace(workspace, jobAddress(job)) }, "Open the job")]),
  ];
}

/** @param {Api.Event} event */
function target({ action, target, domain, workspace, job }) {
  if (action === "workspace.listed" || action.startsWith("move.") || action === "backup.started" || target === job) return "";
  if (action.startsWith("link.") && domain) {
    const link = { code: target, domain };
    return h("a", { class: "url", href: inWorkspace(workspace, linkPage(link)) }, shortName(link));
  }
  return job || action.startsWith("tag.") ? h("a", { href: inWorkspace(workspace, campaignPage(target)) }, target) : target;
}
