// The fields that describe a visitor to try a link as.

import { announceInput, h } from "../lib/dom.js";
import { zoneName } from "../lib/format.js";
import { button } from "../ui/buttons.js";
import { instantOf } from "../ui/expiry.js";
import { disclosure, field, input, row, select, setOptions, valuesOf } from "../ui/form.js";
import { countries, DEVICES, languages, SYSTEMS } from "./names.js";

const QUICK_CHOICES = [
  ["iPhone", "ios", "mobile"],
  ["Android phone", "android", "mobile"],
  ["Windows computer", "windows", "desktop"],
  ["Mac", "macos", "desktop"],
];

const UNKNOWN = ["", "Unknown"];

/** @param {Suggestion[]} suggestions */
const optionsOf = (suggestions) => [UNKNOWN, ...suggestions.map(({ label, values }) => [values[0], label])];

export function visitorFields() {
  const country = select("country", optionsOf(countries()));
  const language = select("language", [UNKNOWN]);
  const os = select("os", [UNKNOWN, ...Object.entries(SYSTEMS)]);
  const device = select("device", [UNKNOWN, ...Object.entries(DEVICES)]);
  const address = input("address", { placeholder: "203.0.113.7" });
  const query = input("query", { placeholder: "source=poster" });
  const at = input("at", { type: "datetime-local" });

  /** @type {(system: string, kind: string) => void} */
  function choose(system, kind) {
    os.value = system;
    device.value = kind;
    announceInput(os);
  }

  return {
    element: h("div", { class: "stack" },
      h("div", { class: "offers", role: "group", "aria-label": "Common visitors" },
        QUICK_CHOICES.map(([label, system, kind]) => button(label, () => choose(system, kind)))),
      h("div", { class: "pairs" }, field("System", os), field("Device", device), field("Country", country), field("Language", language)),
      disclosure("Time, query and IP address",
        row(field("Time", at, `In ${zoneName}. Empty means now.`), field("Query", query, "What follows “?” in the short link.")),
        field("IP address", address, "It gives the country too, if that is unknown."))),

    /** @param {string[]} tags those of the link's rules, which may be rare ones */
    offerLanguages: (tags) => setOptions(language, optionsOf(languages(tags)), language.value),

    /** @returns {Api.Trial["as"]} */
    value() {
      const entered = { ...valuesOf([country, language, os, device, address, query]), at: instantOf(at) };
      return Object.fromEntries(Object.entries(entered).filter(([, value]) => value));
    },
  };
}
