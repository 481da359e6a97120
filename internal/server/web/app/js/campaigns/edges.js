// Loads a campaign's links into the edges before the send, and shows how far each edge is.

import { pause } from "../api/http.js";
import { can } from "../api/session.js";
import { cancelWarming, getWarming, warmTag } from "../api/tags.js";
import { fill, h, refill } from "../lib/dom.js";
import { count, dateTime, number } from "../lib/format.js";
import { actions, button } from "../ui/buttons.js";
import { badge, card, table } from "../ui/layout.js";
import { note } from "../ui/states.js";
import { toastFailure } from "../ui/toast.js";

/** Seconds between looks, while an edge loads and otherwise. Each counts against the key's rate. */
const BUSY_PAUSE = 1;
const IDLE_PAUSE = 10;

/** @type {Record<string, [text: string, tone?: "good" | "warn"]>} */
const STATES = {
  waiting: ["Waiting"],
  loading: ["Loading"],
  retrying: ["Trying again", "warn"],
  done: ["Ready", "good"],
  full: ["Cache full", "warn"],
};

/** @type {(tag: string, signal: AbortSignal) => Promise<boolean>} */
export const hasEdges = (tag, signal) =>
  getWarming(tag, signal).then(({ edges, order }) => edges.length > 0 || Boolean(order), () => false);

/** @param {Api.WarmEdge} edge */
const isBusy = ({ silent, state }) => !silent && ["waiting", "loading", "retrying"].includes(state ?? "");

/** @param {Visit} visit */
export async function edgesTab({ session, signal, params: [tag] }) {
  const summary = h("p", { role: "status" });
  const controls = actions();
  const details = h("div", { class: "slot stack" });
  const load = changeButton("Load into the edges", warmTag, "primary");
  const whileOrdered = [changeButton("Load again", warmTag), changeButton("Release", cancelWarming)];
  let watcher = new AbortController();

  /** @type {(label: string, change: (tag: string) => Promise<Api.Warming>, kind?: "primary") => HTMLElement} */
  function changeButton(label, change, kind) {
    return button(label, () => change(tag).then(follow, toastFailure), { kind });
  }

  /**
   * What stays the same is not drawn again, or a button would lose the focus and a screen reader repeat itself.
   * @param {Api.Warming} warming
   */
  function show(warming) {
    const text = summaryOf(warming);
    if (summary.textContent !== text) fill(summary, text);
    const buttons = warming.order ? whileOrdered : [load];
    if (controls.firstChild !== buttons[0]) refill(controls, buttons);
    fill(details, detailsOf(warming));
  }

  /** @param {Api.Warming} warming */
  function follow(warming) {
    watcher.abort();
    watcher = new AbortController();
    show(warming);
    const stop = AbortSignal.any([signal, watcher.signal]);
    watch(warming, stop).catch(() => {}); // it ends only by the signal
  }

  /** @type {(warming: Api.Warming, stop: AbortSignal) => Promise<void>} */
  async function watch(warming, stop) {
    for (;;) {
      await pause(warming.edges.some(isBusy) ? BUSY_PAUSE : IDLE_PAUSE, stop);
      try {
        warming = await getWarming(tag, stop);
        show(warming);
      } catch {
        stop.throwIfAborted();
        fill(details, note("warn", "The server does not answer just now, so this may be out of date."), detailsOf(warming));
      }
    }
  }

  follow(await getWarming(tag, signal));
  return card("Send the links ahead",
    h("p", { class: "muted" },
      "Edges serve links near your recipients. Load this campaign before you send it, so that even a first click is fast. " +
      "Edits reach the edges by themselves; after adding links, load it again."),
    summary,
    can(session, "write") && controls,
    details);
}

/** @param {Api.Warming} warming */
function summaryOf({ order, edges }) {
  if (!order) return "This campaign is not being kept in the edges.";
  const ready = edges.filter(({ state, silent }) => state === "done" && !silent).length;
  return `Ready in ${number(ready)} of ${count(edges.length, "edge")}. The links are kept there until ${dateTime(order.expiresAt)}.`;
}

/** @param {Api.Warming} warming */
function detailsOf({ order, edges }) {
  if (edges.length === 0) return note("warn", "No edge is connected to this server.");
  if (!order) return null;
  return [
    edges.some(({ state }) => state === "full") &&
      note("warn", "An edge whose cache is full holds only the newest links. The others still work, but their first click is slower."),
    edges.some(({ silent }) => silent) && note("warn", "A silent edge loads the links when it is back."),
    table("Edges", [
      { label: "Edge", kind: "lead", cell: ({ name }) => name },
      { label: "Links", kind: "number", cell: ({ loaded }) => number(loaded) },
      { label: "State", kind: "tight", cell: stateBadge },
    ], edges),
  ];
}

/** @param {Api.WarmEdge} edge */
function stateBadge({ silent, state = "waiting" }) {
  if (silent) return badge("Silent", "bad");
  const [text, tone] = STATES[state] ?? [state];
  return badge(text, tone);
}
