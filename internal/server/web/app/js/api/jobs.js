// The API's routes that start jobs, and those for jobs that exist.

import { call, fileUrl, headersOf, Problem, refusal, TIMEOUTS, withQuery } from "./http.js";
import { tagPath } from "./links.js";

const AS_JOB = { Prefer: "respond-async" };
const UPLOADS = "/api/v1/imports/recipients";

/** @type {(id: string) => string} */
const jobPath = (id) => `/api/v1/jobs/${encodeURIComponent(id)}`;

/** @type {(query: Query, signal?: AbortSignal) => Promise<Api.Jobs>} */
export const listJobs = (query, signal) => call("GET", "/api/v1/jobs", { query, signal });

/** @type {(id: string, signal?: AbortSignal) => Promise<Api.Job>} */
export const getJob = (id, signal) => call("GET", jobPath(id), { signal });

/** @type {(id: string) => Promise<Api.Job>} */
export const cancelJob = (id) => call("DELETE", jobPath(id));

/** @type {(id: string) => Promise<void>} */
export const removeFiles = (id) => call("DELETE", `${jobPath(id)}/result`);

/** @type {(id: string, format?: "csv") => string} */
export const resultUrl = (id, format) => fileUrl(`${jobPath(id)}/result`, { format });

/** @type {(id: string) => string} */
export const problemsUrl = (id) => fileUrl(`${jobPath(id)}/problems`);

/** @type {(id: string) => Promise<Api.Job>} */
export const startUndo = (id) => call("POST", `${jobPath(id)}/undo`);

/** @type {(tag: string, json: Api.TagChange) => Promise<Api.Job>} */
export const startEdit = (tag, json) => call("POST", `${tagPath(tag)}/edit`, { json, headers: AS_JOB });

/** @type {(tag: string) => Promise<Api.Job>} */
export const startDelete = (tag) => call("DELETE", `${tagPath(tag)}/links`);

/** @type {(json: Api.Erasure) => Promise<Api.Job>} */
export const startErasure = (json) => call("POST", "/api/v1/erasures", { json });

/**
 * Starts an upload of the file that an earlier job has.
 * @type {(file: string, query: Query) => Promise<Api.Job>}
 */
export const startUpload = (file, query) => call("POST", UPLOADS, { query: { ...query, file }, headers: AS_JOB, timeout: TIMEOUTS.bulk });

/** A file may take any time to send, but is given up after this many seconds in which nothing moves. */
const STALLED = 120;

/**
 * Sends a file, and starts its check. It uses XMLHttpRequest, because fetch cannot tell how much has been sent.
 * @type {(file: File, query: Query, sent: (bytes: number) => void, signal: AbortSignal) => Promise<Api.Job>}
 */
export function sendFile(file, query, sent, signal) {
  return new Promise((resolve, reject) => {
    const advice = "Choose the file again.";
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let deadline = setTimeout(abort, STALLED * 1000);
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(deadline);
      deadline = setTimeout(abort, STALLED * 1000);
      sent(loaded);
    };
    request.onloadend = () => {
      clearTimeout(deadline);
      const { status, responseText } = request;
      if (signal.aborted) reject(signal.reason);
      else if (status === 202) resolve(JSON.parse(responseText));
      else if (status) reject(refusal(status, responseText, advice));
      else reject(new Problem(0, `The file did not arrive: the connection was lost, or the file could not be read. ${advice}`));
    };
    signal.addEventListener("abort", abort);
    request.open("POST", withQuery(UPLOADS, { ...query, dryRun: true }));
    const headers = headersOf({ headers: { ...AS_JOB, "Content-Type": "application/octet-stream" } });
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.send(file);
  });
}
