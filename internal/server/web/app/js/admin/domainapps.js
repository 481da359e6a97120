// A domain's app links: the two files that let phones open its links in an app.

import { Problem } from "../api/http.js";
import { h } from "../lib/dom.js";
import { outsideLink } from "../links/parts.js";
import { actions, button } from "../ui/buttons.js";
import { disclosure, field, input } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { toastFailure } from "../ui/toast.js";

/** @typedef {Pick<Api.DomainEdit, "appleAppSiteAssociation" | "assetLinks">} AppFiles */

const FILES = /** @type {const} */ ([
  { setting: "appleAppSiteAssociation", system: "iOS", name: "apple-app-site-association" },
  { setting: "assetLinks", system: "Android", name: "assetlinks.json" },
]);

/** @type {(domain: Api.Domain) => Child} */
export function servedAppFiles(domain) {
  const served = FILES.filter(({ setting }) => domain[setting]);
  if (!served.length) return "None";
  return served.map(({ system, name }, i) => [i > 0 && " and ", outsideLink(`${domain.url}/.well-known/${name}`, system)]);
}

/** @type {(labels: Record<keyof AppFiles, string>) => {element: Child, value: () => AppFiles, set: (to: AppFiles) => void}} */
export function appFileFields(labels) {
  const boxes = FILES.map((file) => ({
    ...file,
    box: h("textarea", { name: file.setting, class: "code", rows: 5, autocapitalize: "none", spellcheck: "false" }),
  }));
  const element = disclosure("App links",
    hint("Phones open this domain’s links in your app if it serves these files. The app’s developers have them."),
    boxes.map(({ setting, name, box }) =>
      [field(labels[setting], box, `Paste ${name} here, or choose it. Empty serves none.`), fileChooser(name, box)]));

  /** @param {AppFiles} to */
  function set(to) {
    for (const { setting, box } of boxes) {
      box.value = to[setting] ? JSON.stringify(to[setting], null, 2) : "";
      if (box.value) element.open = true;
    }
  }

  const value = () => Object.fromEntries(boxes.map(({ setting, box }) => [setting, parse(setting, box.value.trim())]));
  return { element, value, set };
}

/** @type {(setting: string, text: string) => unknown} */
function parse(setting, text) {
  try {
    return text ? JSON.parse(text) : null;
  } catch (error) {
    throw new Problem(422, `${setting}: this is not JSON: ${/** @type {Error} */ (error).message}`);
  }
}

/**
 * A button that puts a file's text into a box. It offers every file, since Apple's has no extension.
 * @type {(name: string, box: HTMLTextAreaElement) => HTMLElement}
 */
function fileChooser(name, box) {
  const chooser = input("", { type: "file", hidden: true, onchange });

  function onchange() {
    const file = chooser.files?.[0];
    if (!file) return;
    // Unlike File.text, a FileReader heeds the byte order mark of UTF-16.
    const reader = new FileReader();
    reader.onload = () => {
      box.value = String(reader.result);
      box.dispatchEvent(new Event("input", { bubbles: true }));
    };
    reader.onerror = () => toastFailure(new Problem(400, `${file.name} could not be read`));
    reader.readAsText(file);
    // Otherwise the same file, once mended, could not be chosen again.
    chooser.value = "";
  }

  return actions(button(`Choose ${name}`, () => chooser.click()), chooser);
}
