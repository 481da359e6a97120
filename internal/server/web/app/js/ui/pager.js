// A list that is read a page at a time, newest first, with its place kept in the address.

import { Problem } from "../api/http.js";
import { focusOn, h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { actions, button } from "./buttons.js";
import { empty, loaded } from "./states.js";

/**
 * The footer's words for one page of a list, which must not pass for a count of the whole.
 * @type {(shown: number, nouns: [one: string, many: string], place: {earlier: boolean, later: boolean}) => string}
 */
export function pageExtent(shown, nouns, { earlier, later }) {
  if (later) return `Showing ${number(shown)} on this page; more follow`;
  return earlier ? `Showing the last ${number(shown)}` : `${count(shown, ...nouns)}, newest first`;
}

/**
 * @template {{next: string | null}} Page
 * @param {Visit} visit
 * @param {object} list
 * @param {string} list.noun what it lists, such as "link"
 * @param {string} [list.plural]
 * @param {(cursor: string) => string} list.address
 * @param {(cursor: string) => Promise<Page>} list.get
 * @param {(page: Page) => number} list.size
 * @param {(page: Page, nothing: Child) => Child} list.draw nothing stands in for an empty page, unless the whole list is empty
 * @param {() => Child} [list.control] goes in the footer
 */
export function pagedList({ query, signal }, { noun, plural = `${noun}s`, address, get, size, draw, control }) {
  let cursor = query.get("cursor") ?? "";
  /**
   * The cursors of the pages before this one, since a cursor only leads on.
   * @type {string[]}
   */
  let trail = history.state?.trail ?? [];

  /** @type {(next: string, before: string[]) => Promise<void>} */
  function move(next, before) {
    cursor = next;
    trail = before;
    history.pushState({ trail }, "", address(cursor));
    return results.reload();
  }

  /** @type {(next: string, before: string[]) => Promise<void>} */
  async function turn(next, before) {
    await move(next, before);
    focusOn(results.element);
    scrollTo(0, 0);
  }

  /** @param {Page} page */
  function nothing({ next }) {
    if (next) return empty({ icon: "search", title: "Nothing so far", text: `There are older ${plural} still to look through.` });
    return cursor && empty({ icon: "search", title: `No older ${plural}`, text: "You have reached the end." });
  }

  /** @type {(shown: number, next: string | null) => Child} */
  const footer = (shown, next) =>
    (shown > 0 || next || cursor) && h("nav", { class: "card-footer", "aria-label": "Pages" },
      h("span", { class: "muted" }, pageExtent(shown, [noun, plural], { earlier: Boolean(cursor), later: Boolean(next) })),
      actions(
        control?.(),
        cursor && button(trail.length ? "Newer" : "Newest", () => turn(trail.at(-1) ?? "", trail.slice(0, -1))),
        next && button("Older", () => turn(next, [...trail, cursor]))));

  const lost = () =>
    empty({
      icon: "search",
      title: "This page of the list is no longer there",
      text: "Its address is old or cut short.",
      action: button("Start from the newest", () => turn("", [])),
    });

  /** @param {unknown} error */
  const unlessBadCursor = (error) => (error instanceof Problem && error.message.startsWith("cursor:") ? null : Promise.reject(error));
  const results = loaded(signal,
    () => get(cursor).catch(unlessBadCursor),
    (page) => (page ? [draw(page, nothing(page)), footer(size(page), page.next)] : lost()));
  return { ...results, restart: () => move("", []) };
}
