// The rows or links that bulk work left out, with the reasons.

import { inWords } from "../api/words.js";
import { h } from "../lib/dom.js";
import { csvLine, saveCsv } from "../lib/files.js";
import { number } from "../lib/format.js";
import { button, downloadButton } from "./buttons.js";
import { longText } from "./layout.js";
import { note } from "./states.js";

const SHOWN = 8;

/**
 * @param {string} headline
 * @param {[where: string, detail: string][]} details
 * @param {string} [allUrl] where the server has the whole list; without it, the download is made of the details
 * @returns {Child}
 */
export function problemList(headline, details, allUrl) {
  const problems = details.map(([where, detail]) => [where, inWords(detail)]);
  const save = () => saveCsv("problems", [["where", "problem"], ...problems].map(csvLine));
  const download = allUrl
    ? downloadButton("Download the list", allUrl)
    : problems.length > SHOWN && button(`Download all ${number(problems.length)}`, save, { icon: "download" });
  return (problems.length > 0 || allUrl) && note("warn",
    h("strong", {}, headline),
    h("ul", { class: "problems" }, problems.slice(0, SHOWN).map(([where, detail]) =>
      h("li", {}, longText(where ? `${where}: ${detail}` : detail)))),
    download);
}
