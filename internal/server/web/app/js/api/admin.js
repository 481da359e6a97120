// The API's routes for workspaces, members, keys, the audit log, domains, the blocklist and the ring.

import { call, exchange, TIMEOUTS } from "./http.js";

/**
 * It names the session's workspace, since the window's may be one that the caller has lost.
 * @type {(session: Api.Session, signal: AbortSignal) => Promise<Api.Workspace[]>}
 */
export async function listWorkspaces({ workspace }, signal) {
  /** @type {Api.Workspaces} */
  const { workspaces } = await call("GET", "/api/v1/workspaces", { workspace, signal });
  return workspaces;
}

/** @type {(workspace: string) => string} */
const membersPath = (workspace) => `/api/v1/workspaces/${encodeURIComponent(workspace)}/members`;

/** @type {(workspace: string, signal?: AbortSignal) => Promise<Api.Members>} */
export const listMembers = (workspace, signal) => call("GET", membersPath(workspace), { signal });

/** @type {(workspace: string, who: string, role: string) => Promise<Api.Member>} */
export const setMember = (workspace, who, role) => call("PUT", `${membersPath(workspace)}/${encodeURIComponent(who)}`, { json: { role } });

/** @type {(member: Api.Member) => Promise<void>} */
export const removeMember = ({ workspace, who }) => call("DELETE", `${membersPath(workspace)}/${encodeURIComponent(who)}`);

/** @type {(signal?: AbortSignal) => Promise<Api.Keys>} */
export const listKeys = (signal) => call("GET", "/api/v1/keys", { signal });

/** @type {(json: object) => Promise<Api.Key>} */
export const createKey = (json) => call("POST", "/api/v1/keys", { json });

/** @type {(id: string, json: Api.KeyEdit) => Promise<Api.Key>} */
export const editKey = (id, json) => call("PATCH", `/api/v1/keys/${encodeURIComponent(id)}`, { json });

/** @type {(id: string) => Promise<void>} */
export const revokeKey = (id) => call("DELETE", `/api/v1/keys/${encodeURIComponent(id)}`);

/** @type {(query: Query, signal: AbortSignal) => Promise<Api.Usage>} */
export const getUsage = (query, signal) => call("GET", "/api/v1/usage", { query, signal });

/**
 * For an operator, a workspace of null means all of them.
 * @type {(workspace: string | null, query: Query, signal: AbortSignal) => Promise<Api.Events>}
 */
export const listEvents = (workspace, query, signal) => call("GET", "/api/v1/audit", { workspace, query, signal });

/**
 * One page of the audit log as CSV, and the cursor of the next.
 * @type {(workspace: string | null, query: Query, signal: AbortSignal) => Promise<{csv: string, next: string | null}>}
 */
export async function exportEvents(workspace, query, signal) {
  const { text, headers } = await exchange("GET", "/api/v1/audit.csv", { workspace, query, signal, timeout: TIMEOUTS.bulk });
  return { csv: text, next: headers.get("X-Ringlet-Next") };
}

/** @type {(signal: AbortSignal) => Promise<Api.Domains>} */
export const listDomains = (signal) => call("GET", "/api/v1/domains", { signal });

/** @type {(json: object) => Promise<Api.Domain>} */
export const addDomain = (json) => call("POST", "/api/v1/domains", { json });

/** @type {(domain: Api.Domain, json: Api.DomainEdit) => Promise<Api.Domain>} */
export const editDomain = ({ name, etag }, json) => call("PATCH", `/api/v1/domains/${encodeURIComponent(name)}`, { json, ifMatch: etag });

/** @type {(domain: Api.Domain) => Promise<Api.Domain>} */
export const retryCertificate = ({ name }) => call("POST", `/api/v1/domains/${encodeURIComponent(name)}/certificate/retry`);

/** @type {(domain: Api.Domain) => Promise<void>} */
export const removeDomain = ({ name, etag }) => call("DELETE", `/api/v1/domains/${encodeURIComponent(name)}`, { ifMatch: etag });

/** @type {(signal: AbortSignal) => Promise<Api.Blocks>} */
export const listBlocked = (signal) => call("GET", "/api/v1/blocklist", { signal });

/** @type {(json: Api.NewBlocks) => Promise<Api.Blocks>} */
export const block = (json) => call("POST", "/api/v1/blocklist", { json });

/** @type {(host: string) => Promise<void>} */
export const unblock = (host) => call("DELETE", `/api/v1/blocklist/${encodeURIComponent(host)}`);

/** @type {(signal: AbortSignal) => Promise<Api.Ring>} */
export const getRing = (signal) => call("GET", "/api/v1/ring", { query: { allRegions: true }, signal });

/** @type {(codeOrUrl: string, signal: AbortSignal) => Promise<Api.Place>} */
export const locate = (codeOrUrl, signal) =>
  call("GET", `/api/v1/ring/locate/${encodeURIComponent(codeOrUrl)}`, { query: { orUrl: "true" }, signal });
