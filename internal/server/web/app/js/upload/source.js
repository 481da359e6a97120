// The choice of a recipient file, and of how it is read.

import { h } from "../lib/dom.js";
import { bytes, timeZone } from "../lib/format.js";
import { disclosure, field, input, row, select, valuesOf } from "../ui/form.js";
import { icon } from "../ui/icons.js";

/** The server takes no larger file. */
export const LARGEST = 256 * 1024 * 1024;

/**
 * The browser's own file input covers the zone, so clicks, keys and drops all work as usual.
 * @param {(file: File) => void} chosen
 */
export function dropzone(chosen) {
  const title = h("strong", {}, "Choose a file, or drop it here");
  const control = input("file", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx,.json,.jsonl",
    ondragenter: () => element.classList.add("over"),
    ondragleave: () => element.classList.remove("over"),
    ondrop: () => element.classList.remove("over"),
    onchange() {
      const file = control.files?.[0];
      if (!file) return;
      title.textContent = file.name;
      chosen(file);
      // Otherwise the same file, once mended, could not be chosen again.
      control.value = "";
    },
  });
  const element = h("label", { class: "dropzone" },
    h("span", { class: "empty-icon" }, icon("upload")),
    title,
    h("span", { class: "hint" }, `CSV or Excel (.xlsx), up to ${bytes(LARGEST)}`),
    control);
  return element;
}

/**
 * The choice of how to read a file that the server cannot read by itself.
 * @param {(name: string) => void} changed is told which setting
 */
export function readingFields(changed) {
  const automatic = ["", "Automatic"];
  const controls = {
    Sheet: input("sheet", { placeholder: "Automatic" }),
    Encoding: input("encoding", { placeholder: "Automatic" }),
    "Date order": select("dateOrder", [automatic, ["dmy", "Day, month, year"], ["mdy", "Month, day, year"], ["ymd", "Year, month, day"]]),
    "Decimal mark": select("decimal", [automatic, ["point", "Point"], ["comma", "Comma"]]),
  };
  const element = disclosure("How the file is read", row(Object.entries(controls).map(([label, control]) => field(label, control))));
  for (const control of Object.values(controls)) control.addEventListener("change", () => changed(control.name));
  return { element, query: () => ({ tz: timeZone, ...valuesOf(Object.values(controls)) }) };
}
