// The choice of what to do to every link of a campaign.

import { millis } from "../lib/format.js";
import { expiryField } from "../ui/expiry.js";
import { field, row, urlInput } from "../ui/form.js";
import { variants } from "../ui/variants.js";

export function changeFields() {
  const longUrl = urlInput("longUrl", { required: true, placeholder: "https://example.com/new-page" });
  const from = urlInput("replacePrefix.from", { required: true, placeholder: "https://example.com/sprng/" });
  const to = urlInput("replacePrefix.to", { required: true, placeholder: "https://example.com/spring/" });
  const expiry = expiryField();

  /** A span becomes a time now, so that the job sets the one that the preview names. */
  function expiresAt() {
    const { ttl, expiresAt: time } = expiry.value();
    return { expiresAt: ttl ? new Date(Date.now() + millis(ttl)).toISOString() : time };
  }

  /** @type {import("../ui/variants.js").Variant<Api.TagChange>[]} */
  const kinds = [
    {
      label: "Replace the start",
      hint: "Each link keeps the rest of its URL. Rules and splits change too.",
      panel: row(field("Destinations that start with", from), field("Will start with", to)),
      value: () => ({ replacePrefix: { from: from.value.trim(), to: to.value.trim() } }),
    },
    {
      label: "New destination",
      hint: "All links lead to one page.",
      panel: field("New URL", longUrl),
      value: () => ({ longUrl: longUrl.value.trim() }),
    },
    { label: "Change the expiry", hint: "A later one revives expired links.", panel: row(expiry.element), value: expiresAt },
    { label: "Disable all", hint: "Visitors are told the link is off.", value: () => ({ disabled: true }) },
    { label: "Enable all", hint: "Disabled links work again.", value: () => ({ disabled: false }) },
  ];
  const { elements, value, choose } = variants("What should change?", kinds);

  /** @param {{from: string, to: string}} prefix */
  function suggestPrefix(prefix) {
    choose(0);
    from.value = prefix.from;
    to.value = prefix.to;
    to.focus();
  }

  return { elements, value, suggestPrefix };
}
