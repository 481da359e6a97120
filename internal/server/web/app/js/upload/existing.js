// What a file would do to links that exist, and the question of what it should do.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { withoutScheme } from "../lib/urls.js";
import { choice, group, input } from "../ui/form.js";
import { difference, hint, longText, table } from "../ui/layout.js";
import { note } from "../ui/states.js";

const ANSWERS = [
  ["update", "Update their links", "Each keeps its short link and clicks, and gets the row’s destination."],
  ["keep", "Keep their links", "The file gets the links that they have. No link is changed."],
  ["new", "Make new links", "They then have two. Clicks on the old one do not count for the new."],
];

/** Asks what changed rows do whose refs have links. It has no default, and shows only once a check has found such rows. */
export function existingField() {
  const radios = ANSWERS.map(([value]) => input("existing", { type: "radio", value }));
  const found = h("span");
  const element = h("div", { class: "stack", hidden: true },
    note("warn", found),
    group("What should those recipients get?",
      h("div", { class: "choices" }, ANSWERS.map(([, label, text], i) => choice(radios[i], label, text)))));
  const value = () => radios.find((radio) => radio.checked)?.value;

  /** @param {Api.Upload} report */
  function show({ repeated }) {
    if (repeated) found.textContent = `This campaign has a link already for the ref in ${count(repeated, "changed row")}.`;
    element.hidden = !repeated && !value();
  }

  function reset() {
    for (const radio of radios) radio.checked = false;
    element.hidden = true;
  }

  return { element, value, show, reset };
}

/** @type {(from: string, to: string) => Child} */
const change = (from, to) => (from === to ? longText(from) : difference(from || "None", to || "None"));

/** @type {(report: Api.Upload) => Child} */
export const rowChanges = ({ samples }) =>
  samples.length > 0 && [
    hint("Examples of rows that differ from their link:"),
    table("Changed rows", [
      { label: "Line", kind: "tight", cell: ({ line }) => String(line) },
      { label: "Link", cell: ({ shortUrl }) => withoutScheme(shortUrl) },
      { label: "Ref", cell: ({ fromRef, toRef }) => change(fromRef, toRef) },
      { label: "Destination", kind: "lead", cell: ({ from, to }) => change(from, to) },
    ], samples),
  ];
