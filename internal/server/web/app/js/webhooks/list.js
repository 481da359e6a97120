// A workspace's webhooks.

import { listWebhooks } from "../api/webhooks.js";
import { h } from "../lib/dom.js";
import { abridged, date } from "../lib/format.js";
import { webhookAddress } from "../lib/urls.js";
import { actions, button, linkButton } from "../ui/buttons.js";
import { badge, hint, pageHeader, table } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { newWebhookDialog } from "./forms.js";

/** @param {Visit} visit */
export function webhooksPage({ session, signal }) {
  const list = loaded(signal, () => listWebhooks(signal), draw);

  async function add() {
    if (await newWebhookDialog(session.workspace)) await list.reload();
  }

  const text = `The URLs that are told what happens in the workspace ${session.workspace}.`;
  return [
    pageHeader("Webhooks", text, button("New webhook", add, { icon: "plus", kind: "primary" })),
    list.keepFresh("The webhooks could not be read just now. This is how they last looked."),
    h("div", { class: "card flush" }, list.element),
  ];
}

/** @param {Api.Webhooks} answer */
function draw({ webhooks }) {
  if (!webhooks.length) {
    const text = "Have your own programs told of link changes, finished jobs and clicks.";
    return empty({ icon: "bolt", title: "No webhooks yet", text });
  }
  return table("Webhooks", [
    { label: "Webhook", kind: "lead", cell: urlCell },
    { label: "Events", cell: eventBadges },
    { label: "Actions", kind: "controls", cell: openCell },
  ], webhooks);
}

/** @param {Api.Webhook} webhook */
const urlCell = ({ id, url, createdAt, createdBy }) => [
  h("a", { class: "url", href: webhookAddress(id) }, h("strong", {}, abridged(url))),
  hint(h("code", {}, id), ` Added ${date(createdAt)} by ${createdBy.name}`),
];

/** @param {Api.Webhook} webhook */
const openCell = ({ id }) => actions(linkButton("Open", webhookAddress(id), { kind: "quiet", name: `Open ${id}` }));

/** @param {Api.Webhook} webhook */
export const eventBadges = ({ events }) => h("span", { class: "badges wrapping" }, events.map((event) => badge(event)));
