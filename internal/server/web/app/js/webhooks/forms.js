// The dialogs that add, edit and remove a webhook, and show its secret once.

import { Problem } from "../api/http.js";
import { createWebhook, editWebhook, getWebhook, removeWebhook, rotateSecret } from "../api/webhooks.js";
import { h } from "../lib/dom.js";
import { abridged } from "../lib/format.js";
import { confirmed, formDialog, secretDialog } from "../ui/dialog.js";
import { choice, field, fieldGroup, input, select, urlInput } from "../ui/form.js";

const EVENTS = {
  "link.created": "A link was made. Those of a batch or a job come together, as links.created.",
  "link.updated": "A link was changed.",
  "link.deleted": "A link was deleted or erased.",
  "link.restored": "A deleted link was brought back.",
  "job.finished": "A job has ended.",
  "clicks.counted": "A batch of clicks, each with its link’s ref and whether it was a bot’s.",
};

const OVERLAPS = [["0s", "Not at all: it has leaked"], ["1h", "For an hour"], ["24h", "For a day"], ["7d", "For a week"]];

/** @param {string} workspace */
export async function newWebhookDialog(workspace) {
  const fields = webhookFields();
  const submit = () => createWebhook(fields.value());
  const made = await formDialog({ title: `New webhook for ${workspace}`, action: "Add webhook", submit }, fields.elements);
  if (made) showSecret(made);
  return made;
}

/** @param {Api.Webhook} webhook */
export function editWebhookDialog(webhook) {
  const fields = webhookFields(webhook);
  let seen = webhook;

  async function submit() {
    const wanted = fields.value();
    const changed = differences(webhook, wanted);
    if (!changed.length) return false;
    // A webhook has no etag, so the form looks first.
    const now = await getWebhook(webhook.id);
    const overwritten = differences(seen, now).filter((name) => changed.includes(name));
    if (!overwritten.length) return editWebhook(webhook.id, Object.fromEntries(changed.map((name) => [name, wanted[name]])));
    seen = now;
    const words = { url: `its URL is now "${abridged(now.url)}"`, events: `it now gets ${now.events.join(", ")}` };
    const news = overwritten.map((name) => words[name]).join("; ");
    throw new Problem(409, `Somebody has changed this webhook meanwhile: ${news}. Nothing was saved. Save again to replace that.`);
  }

  return formDialog({ title: "Edit webhook", action: "Save changes", submit }, fields.elements);
}

/** @type {(a: Api.NewWebhook, b: Api.NewWebhook) => ("url" | "events")[]} */
const differences = (a, b) => /** @type {const} */ (["url", "events"]).filter((name) => String(a[name]) !== String(b[name]));

/** @param {Api.Webhook} [webhook] the one that is edited */
function webhookFields(webhook) {
  const url = urlInput("url", { required: true, placeholder: "https://example.com/hooks/ringlet", value: webhook?.url });
  const events = Object.entries(EVENTS).map(([value, words]) =>
    ({ words, box: input("events", { type: "checkbox", value, checked: webhook?.events.includes(value) }) }));
  return {
    elements: [
      field("URL", url, webhook ? "Deliveries that wait go to the new URL too." : "It gets a signed POST for each event."),
      fieldGroup("Events", { name: "events" }, events.map(({ box, words }) => choice(box, box.value, words))),
    ],
    value() {
      const chosen = events.filter(({ box }) => box.checked).map(({ box }) => box.value);
      if (!chosen.length) throw new Problem(422, "events: choose at least one");
      return { url: url.value.trim(), events: chosen };
    },
  };
}

/** @param {Api.Webhook} webhook */
export async function rotateDialog({ id }) {
  const overlap = select("overlap", OVERLAPS, "24h");
  const submit = () => rotateSecret(id, overlap.value);
  const rotated = await formDialog({ title: "Replace the secret?", action: "Replace secret", submit },
    field("The old secret goes on signing", overlap, "Meanwhile both sign, so the receiver can change over at any time."));
  if (rotated) showSecret(rotated);
  return rotated;
}

/** @param {Api.Webhook} webhook */
export function removeDialog({ id, url }) {
  const text = [
    h("span", { class: "url" }, abridged(url)),
    " will be told nothing more, and the deliveries that wait for it are dropped. This cannot be undone.",
  ];
  return confirmed({ title: "Remove this webhook?", text, action: "Remove webhook", submit: () => removeWebhook(id) });
}

/** @param {Api.Webhook} webhook */
function showSecret({ secret = "" }) {
  secretDialog("The webhook’s secret", secret, h("p", {}, "The receiver checks each delivery with it, using a Standard Webhooks library."));
}
