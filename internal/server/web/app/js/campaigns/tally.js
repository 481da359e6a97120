// Shows what a preview or a move found in a campaign's links.

import { fill, focusOn } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { card, figures } from "../ui/layout.js";
import { problemList } from "../ui/problems.js";

export const REGION_MISSING = "A region does not answer, so links made there may be missed.";

/** @typedef {Pick<Api.TagEdited, "changed" | "unchanged" | "failed">} Counts */

/** @type {(sum: Counts, changed: string, failed: string) => Child} */
export const tally = (sum, changed, failed) => [
  figures([[changed, number(sum.changed)], ["Unchanged", number(sum.unchanged)], ["Refused", number(sum.failed.length)]]),
  problemList(`${count(sum.failed.length, "link")} ${failed}`, sum.failed.map(({ shortUrl, detail }) => [shortUrl, detail])),
];

/** @type {(box: HTMLElement, title: string, ...children: Child[]) => void} */
export function showResult(box, title, ...children) {
  fill(box, card(title, children));
  focusOn(box.querySelector("h2"));
}
