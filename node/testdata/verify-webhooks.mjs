// Reads requests from standard input, and prints for each whether the npm library accepts its signature.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { Webhook, WebhookVerificationError } = createRequire(`${process.argv[2]}/`)("standardwebhooks");

/** @typedef {{secret: string, body: string, headers: Record<string, string>}} Request */

/** @type {(request: Request) => boolean} */
function isSigned({ secret, body, headers }) {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return false;
    throw error;
  }
}

/** @type {Request[]} */
const requests = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(requests.map(isSigned)));
