// A webhook's recent deliveries, and the sending of a test or of one of them again.

import { withQuery } from "../api/http.js";
import { fullPage } from "../api/pages.js";
import { awaitAttempt, listDeliveries, queueAgain, queueTest } from "../api/webhooks.js";
import { h } from "../lib/dom.js";
import { count, sentence, timeFormat } from "../lib/format.js";
import { jobAddress, webhookAddress } from "../lib/urls.js";
import { actions, button } from "../ui/buttons.js";
import { segmented } from "../ui/form.js";
import { badge, hint, sectionHeader, table } from "../ui/layout.js";
import { pagedList } from "../ui/pager.js";
import { empty } from "../ui/states.js";
import { toast, toastFailure } from "../ui/toast.js";

const PAGE_SIZE = 25;
const FILTERS = { "": "All", pending: "Pending", delivered: "Delivered", failed: "Failed" };
const TONES = /** @type {const} */ ({ pending: "warn", delivered: "good", failed: "bad" });

const toTheSecond = timeFormat({ dateStyle: "medium", timeStyle: "medium" });

/** @type {(visit: Visit, webhook: string) => Child} */
export function deliveriesPart(visit, webhook) {
  const { session, query, signal } = visit;
  let state = Object.keys(FILTERS).find((known) => known === query.get("state")) ?? "";

  /** @param {Query} part */
  const list = (part) => listDeliveries(webhook, { ...part, partial: false }, signal);
  const results = pagedList(visit, {
    noun: "delivery",
    plural: "deliveries",
    address: (cursor) => withQuery(webhookAddress(webhook), { state, cursor, workspace: session.workspace }),
    get: (cursor) => fullPage(list, "deliveries", { state, cursor }, PAGE_SIZE),
    size: ({ deliveries }) => deliveries.length,
    draw: ({ deliveries }, nothing) => (deliveries.length ? deliveryTable(deliveries) : nothing || noDeliveries(state)),
  });

  const filter = segmented("State", FILTERS, state, (chosen) => {
    state = chosen;
    results.restart();
  });

  /**
   * Says how a delivery's next attempt went, once it is made.
   * @param {Promise<Api.Delivery>} queuing
   */
  async function send(queuing) {
    try {
      const queued = await queuing;
      results.reload();
      const { state: now, status, error = "" } = await awaitAttempt(webhook, queued, signal);
      if (now === "delivered") toast(`Delivered. The receiver answered ${status}.`);
      else toast(`Not delivered. ${sentence(error)}${now === "pending" ? " It will be tried again." : ""}`, "bad");
      await results.reload();
    } catch (error) {
      if (!signal.aborted) toastFailure(error);
    }
  }

  /** @param {Api.Delivery[]} deliveries */
  const deliveryTable = (deliveries) =>
    table("Deliveries", [
      { label: "Delivery", kind: "lead", cell: whatCell },
      { label: "State", kind: "tight", cell: stateCell },
      { label: "Last answer", cell: answerCell },
      { label: "Actions", kind: "controls", cell: actionCell },
    ], deliveries);

  /** @param {Api.Delivery} delivery */
  const actionCell = ({ id }) =>
    actions(button("Send again", () => send(queueAgain(webhook, id)), { kind: "quiet", name: `Send again ${id}` }));

  return [
    sectionHeader("Deliveries", actions(filter, button("Send a test", () => send(queueTest(webhook)), { icon: "send" }))),
    results.keepFresh("The deliveries could not be read just now. This is how they last looked."),
    h("div", { class: "card flush deliveries" }, results.element),
  ];
}

/** @param {string} state */
function noDeliveries(state) {
  const title = state ? `No ${state} deliveries` : "No deliveries yet";
  return empty({ icon: "send", title, text: "Those of the last seven days are listed here, once they have been tried." });
}

/** @param {Api.Delivery} delivery */
const whatCell = (delivery) => [
  h("strong", {}, delivery.type), " ", subject(delivery),
  hint(h("time", { datetime: delivery.timestamp }, toTheSecond(delivery.timestamp))),
  hint(h("code", { class: "url" }, delivery.id)),
];

/**
 * A short URL is not made a link, since opening it would count a click.
 * @param {Api.Delivery} delivery
 */
function subject({ type, subject: about, count: n = 0 }) {
  if (type === "clicks.counted") return count(n, "click");
  if (type === "links.created") return about ? h("a", { href: jobAddress(about) }, count(n, "link")) : count(n, "link");
  if (type === "job.finished" && about) return h("a", { href: jobAddress(about) }, "Open the job");
  return about && h("span", { class: "url" }, about);
}

/** @param {Api.Delivery} delivery */
const stateCell = ({ state, attempts }) => h("div", {}, badge(FILTERS[state], TONES[state]), hint(count(attempts, "attempt")));

/** @param {Api.Delivery} delivery */
const answerCell = ({ status, error, nextAttemptAt }) =>
  h("div", {},
    error ? sentence(error) : status ? `The receiver answered ${status}.` : "None yet",
    nextAttemptAt && hint(`Next attempt: ${toTheSecond(nextAttemptAt)}`));
