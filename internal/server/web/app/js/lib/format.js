// Numbers, times and words as people read them, in the reader's locale and time zone.

/** A browser that cannot name its zone reports "Etc/Unknown", which the API would refuse. */
export const timeZone = (Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC").replace("Etc/Unknown", "UTC");

/** The zone as people call it, such as "India Standard Time". */
export const zoneName = new Intl.DateTimeFormat("en", { timeZoneName: "longGeneric" })
  .formatToParts()
  .find((part) => part.type === "timeZoneName")?.value ?? timeZone;

export const number = new Intl.NumberFormat().format;
export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }).format;
export const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 }).format;
/** As percent, but a small share does not become 0%. */
export const rate = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 3 }).format;

/** @type {(n: number, one: string, many?: string) => string} */
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** @type {(options: Intl.DateTimeFormatOptions) => (time: string | Date) => string} */
export function timeFormat(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
}

export const date = timeFormat({ dateStyle: "medium" });
export const dateTime = timeFormat({ dateStyle: "medium", timeStyle: "short" });

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${number(Math.round((n / 1024 ** power) * 10) / 10)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @type {Record<string, [seconds: number, name: string]>} */
const UNITS = { d: [86_400, "day"], h: [3600, "hour"], m: [60, "minute"], s: [1, "second"], ms: [0.001, "millisecond"] };

/** @param {string} span as the API writes it, such as 30d or 1m30.5s */
const partsOf = (span) => [...span.matchAll(/([\d.]+)(ms|[dhms])/g)].map(([, n, unit]) => ({ n: Number(n), unit: UNITS[unit] }));

/** @type {(span: string) => string} */
export const duration = (span) => partsOf(span).map(({ n, unit: [, name] }) => count(n, name)).join(" ");

/** @type {(span: string) => number} */
export const millis = (span) => partsOf(span).reduce((sum, { n, unit: [seconds] }) => sum + n * seconds * 1000, 0);

/**
 * The value for a datetime-local input. Its first ten characters are the local date.
 * @param {string | Date} time
 */
export function localInput(time) {
  const instant = new Date(time);
  return new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @type {(text: string) => string} */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A host or an address at the start of a text, which must keep its spelling. */
const LEADING_ADDRESS = /^(localhost\b|\S+[.:@/][^\s.])/;

/** @type {(text: string) => string} */
export const sentence = (text) => (LEADING_ADDRESS.test(text) ? text : capitalized(text)) + (/[.?!]$/.test(text) ? "" : ".");

/**
 * Cuts a text that may be as long as a destination, for use in a message.
 * @type {(text: string) => string}
 */
export const abridged = (text) => text.replace(/^(.{100}).+/su, "$1…");

/**
 * Tags as people type them: separated by commas, in quotes if a tag holds one.
 * @type {(tags: string[]) => string}
 */
export const joinTags = (tags) => tags.map((tag) => (/,|^"/.test(tag) ? `"${tag.replaceAll('"', '""')}"` : tag)).join(", ");

/** @type {(text: string) => string[]} */
export const splitTags = (text) =>
  [...text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*(?=,|$)|([^,]+))/g)]
    .map(([, quoted, plain]) => (quoted?.replaceAll('""', '"') ?? plain).trim())
    .filter(Boolean);
