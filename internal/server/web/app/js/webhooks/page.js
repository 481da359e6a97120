// One webhook: its settings, the ways to change them, and its deliveries.

import { hasStatus } from "../api/http.js";
import { getWebhook } from "../api/webhooks.js";
import { h, refill } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { go } from "../lib/navigation.js";
import { whenAndWho } from "../links/changes.js";
import { actions, button, linkButton } from "../ui/buttons.js";
import { backLink, facts, longText, pageHeader } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { deliveriesPart } from "./deliveries.js";
import { editWebhookDialog, removeDialog, rotateDialog } from "./forms.js";
import { eventBadges } from "./list.js";

/** @param {Visit} visit */
export async function webhookPage(visit) {
  const { params: [id], signal } = visit;
  const first = await getWebhook(id, signal).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
  if (!first) return missingWebhook();
  const about = h("div", { class: "card stack" });

  /** @param {Api.Webhook} webhook */
  function show(webhook) {
    refill(about, aboutWebhook(webhook), actions(
      button("Edit", () => edit(webhook), { icon: "edit" }),
      button("Replace secret", () => rotate(webhook), { icon: "key" }),
      button("Remove", () => remove(webhook), { icon: "trash", kind: "quiet danger" })));
  }

  /** @param {Api.Webhook} webhook */
  async function edit(webhook) {
    const edited = await editWebhookDialog(webhook);
    if (!edited) return;
    toast("Changes saved");
    show(edited);
  }

  /** @param {Api.Webhook} webhook */
  async function rotate(webhook) {
    const rotated = await rotateDialog(webhook);
    if (rotated) show(rotated);
  }

  /** @param {Api.Webhook} webhook */
  async function remove(webhook) {
    if (!(await removeDialog(webhook))) return;
    toast("Webhook removed");
    if (!signal.aborted) go("/-/webhooks", "replaceState");
  }

  show(first);
  return [backLink("Webhooks", "/-/webhooks"), pageHeader(`Webhook ${id}`), about, deliveriesPart(visit, id)];
}

/** @param {Api.Webhook} webhook */
function aboutWebhook(webhook) {
  const { url, createdAt, createdBy, oldSecretsUntil } = webhook;
  return [
    h("p", { class: "url" }, longText(url, h("strong", {}, url))),
    facts([
      ["Events", eventBadges(webhook)],
      ["Added", whenAndWho(createdAt, createdBy)],
      oldSecretsUntil && ["Old secret", `Signs too until ${dateTime(oldSecretsUntil)}`],
    ]),
  ];
}

const missingWebhook = () =>
  empty({
    icon: "search",
    title: "No such webhook",
    text: "It was removed, or belongs to another workspace.",
    action: linkButton("Go to Webhooks", "/-/webhooks"),
    as: "h1",
  });
