// Suggests the workspace's tags in a box, through the browser's own list.

import { listTags } from "../api/tags.js";
import { fill, h, newId } from "../lib/dom.js";
import { count, joinTags, splitTags } from "../lib/format.js";

const SHOWN = 8;
/** How long typing must pause before the server is asked, in milliseconds. */
const PAUSE = 150;
/** No tag is longer. */
const LONGEST = 64;

/**
 * Only for a session that may read.
 * @param {HTMLInputElement} box
 * @param {{many?: boolean}} [options] many is for a box of tags that are separated by commas
 */
export function suggestTags(box, { many = false } = {}) {
  const list = h("datalist", { id: newId() });
  let timer = 0;
  let latest = 0;

  async function suggest() {
    const turn = ++latest;
    // A chosen suggestion replaces the whole text, so each begins with the tags that are there already.
    const [before] = (many && box.value.match(/^.*,\s*/)) || [""];
    const typed = box.value.slice(before.length).trim();
    const chosen = splitTags(before);
    const query = { q: typed, limit: SHOWN, partial: true };
    // The box works without suggestions, so a failure is not shown.
    const page = typed.length <= LONGEST ? await listTags(query).catch(() => null) : null;
    if (turn !== latest) return;
    const tags = page?.tags.filter(({ name }) => !chosen.includes(name)) ?? [];
    fill(list, tags.map(({ name, links }) =>
      h("option", { value: before + (many ? joinTags([name]) : name), label: `${name} (${count(links, "link")})` })));
  }

  function schedule() {
    if (!list.isConnected) box.after(list);
    clearTimeout(timer);
    timer = setTimeout(suggest, PAUSE);
  }

  box.setAttribute("list", list.id);
  box.addEventListener("focus", schedule);
  box.addEventListener("input", schedule);
  box.addEventListener("blur", () => clearTimeout(timer));
  return box;
}
