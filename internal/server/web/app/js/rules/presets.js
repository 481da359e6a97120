// Rules that are often wanted, ready to fill in.

import { Problem } from "../api/http.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button } from "../ui/buttons.js";
import { formDialog } from "../ui/dialog.js";
import { field, urlInput } from "../ui/form.js";
import { variants } from "../ui/variants.js";
import { countryPicker } from "./conditions.js";
import { COUNTRY_GROUPS } from "./names.js";

/** @type {import("./rule.js").Draft[]} */
export const APP_STORES = [
  { when: { os: ["ios"] }, longUrl: "", example: "Your App Store page: https://apps.apple.com/…" },
  { when: { os: ["android"] }, longUrl: "", example: "Your Google Play page: https://play.google.com/…" },
];

/**
 * @param {number} room how many more rules the link can have
 * @returns {Promise<Api.Rule[] | undefined>} undefined if the reader cancelled
 */
export function countriesDialog(room) {
  const countries = countryPicker([], {});
  const page = urlInput("longUrl", { required: true, placeholder: "https://example.com/europe" });
  const pattern = urlInput("pattern", { placeholder: "https://example.com/{country}/sale" });

  /** @param {string} code */
  const ownRule = (code) => ({ when: { country: [code] }, longUrl: pattern.value.trim().replace(/\{country\}/gi, code.toLowerCase()) });
  const kinds = variants("Where do they go?", [
    {
      label: "One page for all",
      hint: "Makes one rule.",
      panel: field("Send them to", page),
      value: () => [{ when: { country: countries.value() }, longUrl: page.value.trim() }],
    },
    {
      label: "One page for each country",
      hint: "Makes a rule for each.",
      panel: field("Address of the pages", pattern, "{country} becomes a code, such as de. Or leave it empty, and fill in each rule."),
      value: () => countries.value().map(ownRule),
    },
  ]);

  async function submit() {
    if (countries.value().length === 0) throw new Problem(422, "country: choose at least one");
    const rules = kinds.value();
    if (rules.length > room) throw new Problem(422, `country: the link has room for ${count(room, "more rule")}; choose fewer`);
    return rules;
  }

  return formDialog({ title: "Rules for countries", action: "Add to the rules", submit },
    h("div", { class: "offers", role: "group", "aria-label": "Groups of countries" },
      COUNTRY_GROUPS.map(({ label, values }) => button(label, () => countries.add(values), { icon: "plus" }))),
    countries.element,
    kinds.elements);
}
