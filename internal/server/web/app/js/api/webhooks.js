// The API's routes for webhooks and their deliveries.

import { call, pause, retry } from "./http.js";

/** Seconds between looks at a delivery. Most receivers answer at once, and each look counts against the key's rate. */
const FIRST_PAUSE = 0.2;
const LONGEST_PAUSE = 2;

/** @type {(id: string) => string} */
const webhookPath = (id) => `/api/v1/webhooks/${encodeURIComponent(id)}`;

/** @type {(webhook: string, id: string) => string} */
const deliveryPath = (webhook, id) => `${webhookPath(webhook)}/deliveries/${encodeURIComponent(id)}`;

/** @type {(signal: AbortSignal) => Promise<Api.Webhooks>} */
export const listWebhooks = (signal) => call("GET", "/api/v1/webhooks", { signal });

/** @type {(id: string, signal?: AbortSignal) => Promise<Api.Webhook>} */
export const getWebhook = (id, signal) => call("GET", webhookPath(id), { signal });

/** @type {(json: Api.NewWebhook) => Promise<Api.Webhook>} */
export const createWebhook = (json) => call("POST", "/api/v1/webhooks", { json });

/** @type {(id: string, json: Api.WebhookEdit) => Promise<Api.Webhook>} */
export const editWebhook = (id, json) => call("PATCH", webhookPath(id), { json });

/** @type {(id: string, overlap: string) => Promise<Api.Webhook>} */
export const rotateSecret = (id, overlap) => call("POST", `${webhookPath(id)}/rotate`, { query: { overlap } });

/** @type {(id: string) => Promise<void>} */
export const removeWebhook = (id) => call("DELETE", webhookPath(id));

/** @type {(webhook: string, query: Query, signal: AbortSignal) => Promise<Api.Deliveries>} */
export const listDeliveries = (webhook, query, signal) => call("GET", `${webhookPath(webhook)}/deliveries`, { query, signal });

/** @type {(webhook: string) => Promise<Api.Delivery>} */
export const queueTest = (webhook) => call("POST", `${webhookPath(webhook)}/test`);

/** @type {(webhook: string, id: string) => Promise<Api.Delivery>} */
export const queueAgain = (webhook, id) => call("POST", `${deliveryPath(webhook, id)}/resend`);

/**
 * Gives a delivery that was queued, once it has been tried.
 * @type {(webhook: string, queued: Api.Delivery, signal: AbortSignal) => Promise<Api.Delivery>}
 */
export async function awaitAttempt(webhook, queued, signal) {
  /** @type {() => Promise<Api.Delivery>} */
  const look = () => call("GET", deliveryPath(webhook, queued.id), { signal });
  for (let seconds = FIRST_PAUSE; ; seconds = Math.min(seconds * 1.3, LONGEST_PAUSE)) {
    await pause(seconds, signal);
    const delivery = await retry(look, signal);
    if (delivery.state !== "pending" || delivery.attempts > queued.attempts) return delivery;
  }
}
