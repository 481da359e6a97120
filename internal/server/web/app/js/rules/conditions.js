// The fields for each kind of condition in a rule. A control's data-field is its name within the rule, as the API's errors give it.

import { announceInput, h } from "../lib/dom.js";
import { localInput, zoneName } from "../lib/format.js";
import { actions, button, iconButton } from "../ui/buttons.js";
import { instantOf } from "../ui/expiry.js";
import { choice, field, fieldGroup, input, row } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { picker } from "../ui/picker.js";
import { countries, COUNTRY_GROUPS, countryName, DEVICES, languageName, languages, languageTagged, SYSTEMS } from "./names.js";

/** @typedef {{element: HTMLElement, value: () => Api.When}} Condition */

/** @typedef {{label: string, keys: (keyof Api.When)[], fields: (when: Api.When) => Condition}} Kind */

/** @type {Kind[]} */
export const KINDS = [
  { label: "Country", keys: ["country"], fields: countryFields },
  { label: "System", keys: ["os"], fields: systemFields },
  { label: "Device", keys: ["device"], fields: ({ device }) => checkboxes("Device", "device", DEVICES, device) },
  { label: "Language", keys: ["language"], fields: languageFields },
  { label: "Time", keys: ["after", "before"], fields: timeFields },
  { label: "Query", keys: ["query"], fields: queryFields },
  { label: "Network", keys: ["network"], fields: networkFields },
];

/**
 * Gives the stored value until its box is changed. A box cannot hold all that the API takes, such as seconds or a line break.
 * @type {<T>(box: HTMLInputElement, stored: T, read: () => T) => () => T}
 */
function storedUntilChanged(box, stored, read) {
  const shown = box.value;
  return () => (box.value === shown ? stored : read());
}

/** @type {(chosen: string[], props: Props) => ReturnType<typeof picker>} */
export function countryPicker(chosen, props) {
  const groups = COUNTRY_GROUPS.map((group) => ({ ...group, label: `${group.label} (${group.values.length} countries)` }));
  const suggestions = () => [...groups, ...countries()];
  const box = input("country", { placeholder: "Search countries and groups", ...props });
  return picker("Countries", box, { chosen, suggestions, nameOf: countryName });
}

/** @type {Kind["fields"]} */
function countryFields({ country = [] }) {
  const { element, value } = countryPicker(country, { "data-field": "when.country" });
  return { element, value: () => ({ country: value() }) };
}

/** @type {Kind["fields"]} */
function languageFields({ language = [] }) {
  const box = input("", { "data-field": "when.language", placeholder: "Search languages" });
  const { element, value } = picker("Languages", box, {
    chosen: language,
    suggestions: (text) => languages(languageTagged(text)?.values),
    nameOf: languageName,
    hint: "The first choice in the visitor’s browser. “German” includes “German (Austria)”.",
  });
  return { element, value: () => ({ language: value() }) };
}

/** @type {Kind["fields"]} */
function systemFields({ os }) {
  const condition = checkboxes("System", "os", SYSTEMS, os);
  condition.element.append(h("p", { class: "hint ipad" }, "Safari on an iPad calls itself a Mac. Tick macOS too to reach every iPad."));
  return condition;
}

/** @type {(legend: string, key: "os" | "device", labels: Record<string, string>, chosen?: string[]) => Condition} */
function checkboxes(legend, key, labels, chosen = []) {
  /** @param {string} value */
  function toggle(value) {
    chosen = chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value];
  }
  const boxes = Object.entries(labels).map(([value, label]) =>
    choice(input("", { type: "checkbox", value, checked: chosen.includes(value), oninput: () => toggle(value) }), label));
  const element = fieldGroup(legend, { "data-field": `when.${key}` }, h("div", { class: "checkboxes" }, boxes));
  return { element, value: () => ({ [key]: chosen }) };
}

/** @type {Kind["fields"]} */
function timeFields(when) {
  const [after, before] = /** @type {const} */ (["after", "before"]).map((key) => {
    const stored = when[key];
    const box = input("", { "data-field": `when.${key}`, type: "datetime-local", value: stored && localInput(stored) });
    return { box, value: storedUntilChanged(box, stored, () => instantOf(box) ?? undefined) };
  });
  return {
    element: row(field("From", after.box, `In ${zoneName}.`), field("Until", before.box, "Either may be empty.")),
    value: () => ({ after: after.value(), before: before.value() }),
  };
}

/** @type {Kind["fields"]} */
function networkFields({ network = [] }) {
  const box = input("", { "data-field": "when.network", value: network.join(", "), required: true, placeholder: "203.0.113.0/24" });
  return {
    element: field("Networks", box, "IP addresses or ranges, separated by commas. This does not keep a page secret."),
    value: () => ({ network: box.value.split(/[\s,;]+/).filter(Boolean) }),
  };
}

/** @type {Kind["fields"]} */
function queryFields({ query = { "": "" } }) {
  let parameters = Object.entries(query).map(parameter);
  const list = h("div", { class: "stack parameters", oninput: refuseRepeats }, parameters.map(({ element }) => element));

  /** @param {string[]} stored a name and its value */
  function parameter(stored) {
    const boxes = [
      input("", { value: stored[0], required: !stored[0], placeholder: "source" }),
      input("", { value: stored[1], placeholder: "poster" }),
    ];
    const [name, value] = boxes.map((box, i) => storedUntilChanged(box, stored[i], () => box.value.trim()));
    /** @type {HTMLElement} */
    const element = h("div", { class: "parameter" },
      field("Name", boxes[0]), field("Value", boxes[1]), iconButton("close", "Remove this parameter", () => remove(element)));
    return { element, nameBox: boxes[0], name, value };
  }

  function add() {
    const added = parameter(["", ""]);
    parameters.push(added);
    list.append(added.element);
    added.nameBox.focus();
  }

  /** @param {HTMLElement} element */
  function remove(element) {
    parameters = parameters.filter((each) => each.element !== element);
    element.remove();
    more.focus();
    announceInput(list);
  }

  /** The API has one value for each name, so a repeat would be lost. */
  function refuseRepeats() {
    const names = parameters.map(({ name }) => name());
    parameters.forEach(({ nameBox }, i) =>
      nameBox.setCustomValidity(names.indexOf(names[i]) < i ? "This name is used above. For another value, add another rule." : ""));
  }

  const more = button("Add a parameter", add, { icon: "plus", kind: "quiet" });
  return {
    element: fieldGroup("Query", { "data-field": "when.query" },
      hint("What follows “?” in the short link, such as source=poster."), list, actions(more)),
    value: () => ({ query: Object.fromEntries(parameters.map(({ name, value }) => [name(), value()])) }),
  };
}
