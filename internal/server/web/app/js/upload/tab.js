// A recipient file is sent once, checked until its settings are right, and then run as a job.

import { explain } from "../api/http.js";
import { sendFile, startUpload } from "../api/jobs.js";
import { followDryRun } from "../jobs/follow.js";
import { fill, focusOn, h } from "../lib/dom.js";
import { bytes, dateTime } from "../lib/format.js";
import { go, keepInAddress } from "../lib/navigation.js";
import { jobAddress } from "../lib/urls.js";
import { allowedDomains, noDomainNote } from "../links/domains.js";
import { button } from "../ui/buttons.js";
import { form } from "../ui/form.js";
import { card, hint } from "../ui/layout.js";
import { runSteps } from "../ui/progress.js";
import { note, skeleton } from "../ui/states.js";
import { columnFields } from "./columns.js";
import { existingField } from "./existing.js";
import { linkFields } from "./settings.js";
import { dropzone, LARGEST, readingFields } from "./source.js";
import { verdict } from "./verdict.js";

/** @param {Visit} visit */
export async function uploadTab({ session, params: [tag], query, signal }) {
  const domains = await allowedDomains(signal);
  if (!domains.length) return noDomainNote();
  const reading = readingFields(readAgain);
  const columns = columnFields();
  const links = linkFields(domains, session.defaultTtl);
  const existing = existingField();
  const settings = () => ({ tag, ...reading.query(), ...columns.query(), ...links.query(), existing: existing.value() });

  const sending = h("div", { class: "slot" });
  const result = h("div", { class: "slot stack" });
  const kept = h("div", { class: "slot" });
  /** The job that the file was sent to. It is in the address too, so a reload need not send the file again. */
  let fileJob = query.get("file") ?? "";
  let checking = new AbortController();

  /** @param {File} file */
  async function send(file) {
    checking.abort();
    useFile("");
    if (file.size > LARGEST) return fill(sending, tooLarge(file));
    source.disabled = true;
    try {
      const started = await runSteps(sending, "Sending the file", signal, (run) =>
        sendFile(file, settings(), (sent) => run.progress(sent, file.size, bytes), run.signal));
      useFile(started.id);
      focusOn(checkCard.querySelector("h2"));
      check(async () => started);
    } catch (error) {
      fill(sending, note("bad", explain(error)));
    }
    source.disabled = false;
  }

  /** @param {string} id */
  function useFile(id) {
    fileJob = id;
    keepInAddress({ file: id });
    columns.reset();
    existing.reset();
    checkCard.hidden = !id;
  }

  /**
   * Shows a check in place of the one before, which is cancelled.
   * @param {() => Promise<Api.Job>} start
   */
  async function check(start) {
    checking.abort();
    checking = new AbortController();
    const until = AbortSignal.any([signal, checking.signal]);
    fill(result, skeleton());
    try {
      const job = await followDryRun(result, await start(), until);
      if (job.upload) {
        if (links.avoidKeptDomain(job.upload)) return await recheck();
        columns.show(job.upload);
        links.show(job.upload, job.createdAt);
        existing.show(job.upload);
      }
      fill(result, verdict(job, Boolean(existing.value())));
      fill(kept, keptUntil(job));
    } catch (error) {
      if (!until.aborted) fill(result, note("bad", h("p", {}, explain(error)), button("Check again", recheck)));
    }
  }

  /** @type {() => Promise<void>} */
  const recheck = () => check(() => startUpload(fileJob, { ...settings(), dryRun: true }));

  /** @param {string} setting */
  function readAgain(setting) {
    if (setting === "sheet" || setting === "encoding") columns.reset();
    if (fileJob) recheck();
  }

  async function run() {
    // Enter in a field submits a form that has no button too.
    if (!result.querySelector("[type=submit]")) return;
    const job = await startUpload(fileJob, settings());
    if (signal.aborted) return;
    useFile(""); // Back must not lead to a second check of it.
    go(jobAddress(job.id));
  }

  const source = h("fieldset", { class: "stack" }, dropzone(send), reading.element);
  const controls = h("div", { class: "stack", onchange: recheck }, columns.element, links.element, existing.element);
  const checkCard = card("Check the file", form(run, controls, result), kept);
  checkCard.hidden = !fileJob;
  if (fileJob) recheck();
  return [
    card("Give each recipient a link",
      h("p", { class: "muted" },
        "Upload a file with a header and one row for each recipient: a destination URL and, to see who clicked, an ID of your own. ",
        "You get it back with a short link on every row. To mend links, change the cells of that file and upload it again."),
      source,
      sending),
    checkCard,
  ];
}

/** @param {File} file */
const tooLarge = (file) =>
  note("bad", `This file has ${bytes(file.size)}, and the most is ${bytes(LARGEST)}. Split it, or use `,
    h("code", {}, "ringlet import"), ", which takes any size.");

/** @param {Api.Job} job */
const keptUntil = (job) =>
  hint(`The server keeps the file until ${dateTime(job.keptUntil)}, for you and the workspace’s admins only. `,
    h("a", { href: jobAddress(job.id) }, "Remove it sooner"), ".");
