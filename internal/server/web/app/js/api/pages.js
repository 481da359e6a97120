// Full pages of the lists that the API gives in parts.

const MOST_CALLS = 10;

/**
 * The API may give a short or empty page although more follows; this asks for the rest, in a bounded number of calls.
 * @template {string} Items
 * @template {Record<Items, unknown[]> & {next: string | null, incomplete?: boolean, gaveUp?: boolean}} Page
 * @param {(query: Query) => Promise<Page>} list
 * @param {Items} items the field that holds them
 * @param {Query} query
 * @param {number} size
 * @returns {Promise<Page>}
 */
export async function fullPage(list, items, query, size) {
  const page = await list({ ...query, limit: size, partial: true });
  for (let calls = 1; page.next && page[items].length < size && calls < MOST_CALLS; calls++) {
    const part = await list({ ...query, cursor: page.next, limit: size - page[items].length, partial: true });
    page[items].push(...part[items]);
    page.next = part.next;
    page.gaveUp = part.gaveUp;
    page.incomplete ||= part.incomplete;
  }
  return page;
}
