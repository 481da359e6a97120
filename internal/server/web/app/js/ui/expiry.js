// The choice of when a link or a key ends.

import { h } from "../lib/dom.js";
import { duration, zoneName } from "../lib/format.js";
import { field, input, select } from "./form.js";

export const SPANS = { "1d": "In a day", "7d": "In a week", "30d": "In 30 days", "90d": "In 90 days", "365d": "In a year" };

/**
 * The options for new links. The first leaves it to the server, and says what that does.
 * @type {(defaultTtl: string) => string[][]}
 */
export const lifetimes = (defaultTtl) => [
  ["", defaultTtl ? `In ${duration(defaultTtl)} (the default)` : "Never"],
  ...Object.entries(SPANS),
  ...(defaultTtl ? [["never", "Never"]] : []),
];

/** @type {(control: {value: string}) => string | null} */
export const instantOf = (control) => (control.value ? new Date(control.value).toISOString() : null);

/**
 * @param {string[][]} [options] each a span, "never", or "" to send nothing
 * @param {string} [chosen] the first if absent
 */
export function expiryField(options = [...Object.entries(SPANS), ["never", "Never"]], chosen) {
  const kind = select("ttl", [...options, ["date", "On a date…"]], chosen);
  const time = input("expiresAt", { type: "datetime-local", required: true });
  const timeField = field("Expiry date", time, `In ${zoneName}.`);
  const sync = () => (timeField.hidden = kind.value !== "date");
  kind.addEventListener("change", sync);
  sync();
  return {
    element: h("div", { class: "stack" }, field("Expires", kind), timeField),
    controls: [kind, time],
    sync,
    /** @returns {{ttl?: string, expiresAt?: string | null}} */
    value() {
      if (kind.value === "date") return { expiresAt: instantOf(time) };
      if (kind.value === "never") return { expiresAt: null };
      return kind.value ? { ttl: kind.value } : {};
    },
  };
}
