// The audit log: filters and paging, each kept in the address, and the export.

import { exportEvents, listEvents } from "../api/admin.js";
import { explain, Problem, withQuery } from "../api/http.js";
import { fullPage } from "../api/pages.js";
import { fill, h } from "../lib/dom.js";
import { saveCsv } from "../lib/files.js";
import { timeZone, zoneName } from "../lib/format.js";
import { button, linkButton, submitButton } from "../ui/buttons.js";
import { field, form, input, select, valuesOf } from "../ui/form.js";
import { pageHeader } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { runSteps } from "../ui/progress.js";
import { empty, note } from "../ui/states.js";
import { ACTIONS, eventTable } from "./events.js";

const PAGE_SIZE = 50;
const EXPORT_PAGE_SIZE = 1000;

/** @param {Visit} visit */
export function auditPage(visit) {
  const { session, query, signal } = visit;
  /** @param {string} name */
  const given = (name) => query.get(name) ?? "";
  const actor = input("actor", { type: "search", value: given("actor"), placeholder: "Person or key" });
  const action = select("action", [["", "Any action"], ...Object.entries(ACTIONS)], given("action"));
  const [from, to] = ["from", "to"].map((name) => input(name, { type: "date", value: given(name), min: "1970-01-01", max: "9999-12-31" }));
  const all = select("all", [["", session.workspace], ["true", "All workspaces"]], session.operator ? given("all") : "");
  const controls = [actor, action, from, to, all];

  // The controls drop what an address holds that they cannot show, so the filter is always the one that is seen.
  let filter = valuesOf(controls);

  const workspace = () => (filter.all ? null : session.workspace);
  const apiQuery = () => ({ ...filter, all: "", tz: timeZone });
  const results = pagedList(visit, {
    noun: "event",
    address: (cursor) => withQuery("/-/audit", { ...filter, cursor, workspace: session.workspace }),
    get: (cursor) => fullPage((part) => listEvents(workspace(), part, signal), "events", { ...apiQuery(), cursor }, PAGE_SIZE),
    size: ({ events }) => events.length,
    draw,
  });

  function apply() {
    if (from.value && to.value && to.value < from.value) throw new Problem(422, "to: choose a day that is not before the first");
    filter = valuesOf(controls);
    results.restart();
  }

  /** @type {(page: Api.Events, nothing: Child) => Child} */
  function draw({ events, incomplete }, nothing) {
    return [
      incomplete && note("warn", "A region does not answer, so what was done there may be missing."),
      events.length ? eventTable(events, Boolean(filter.all)) : nothing || noEvents(),
    ];
  }

  function noEvents() {
    if (!filter.actor && !filter.action && !filter.from && !filter.to) {
      return empty({ icon: "search", title: "No events yet", text: "Changes to links, members and keys will be listed here." });
    }
    const clear = linkButton("Clear the filters", withQuery("/-/audit", { all: filter.all }));
    const text = "“Who” must be a whole address, or a key’s name or ID.";
    return empty({ icon: "search", title: "No events match", text, action: clear });
  }

  const progress = h("div", { class: "slot" });
  const download = button("Download CSV", save, { icon: "download" });

  async function save() {
    // The file must match the boxes, also if they were changed and not yet applied.
    if (JSON.stringify(valuesOf(controls)) !== JSON.stringify(filter)) filters.requestSubmit();
    if (filters.querySelector("[aria-invalid]")) return;
    download.disabled = true;
    await saveEvents(progress, workspace(), apiQuery(), signal);
    download.disabled = false;
    download.focus();
  }

  const filters = form(apply, h("div", { class: "filters" },
    field("Who", actor), field("Action", action), field("From", from), field("To", to),
    session.operator && field("Workspace", all),
    submitButton("Filter", { icon: "search" })));
  filters.role = "search";
  const text = `Who changed what, in ${zoneName}. A single new link with a generated code is not listed: its page shows its author.`;
  return [
    pageHeader("Audit log", text, download),
    filters,
    progress,
    results.keepFresh("The log could not be read just now, so newer events may be missing."),
    h("div", { class: "card flush events" }, results.element),
  ];
}

/**
 * Saves every event that matches, or no file at all.
 * @type {(box: HTMLElement, workspace: string | null, query: Query, page: AbortSignal) => Promise<void>}
 */
async function saveEvents(box, workspace, query, page) {
  try {
    const pieces = await runSteps(box, "Reading the log", page, async (run) => {
      const read = [];
      let lines = -1; // The first is the header.
      /** @type {string | null} */
      let cursor = "";
      while (cursor !== null) {
        /** @type {Query} */
        const part = { ...query, cursor, limit: EXPORT_PAGE_SIZE };
        const { csv, next } = await run.step((signal) => exportEvents(workspace, part, signal));
        read.push(csv);
        cursor = next;
        lines += csv.split("\n").length - 1;
        run.progress(lines);
      }
      return read;
    });
    saveCsv(`audit-${workspace ?? "all-workspaces"}`, pieces);
  } catch (error) {
    fill(box, note("bad", `No file was saved, since it would have been incomplete. ${explain(error)}`));
  }
}
