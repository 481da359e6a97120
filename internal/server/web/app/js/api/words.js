// Turns the API's messages, which are written for programs, into a person's words.

import { dateTime, sentence } from "../lib/format.js";

/** What the app calls the API's fields. */
export const LABELS = new Map(Object.entries({
  alias: "Alias",
  appleAppSiteAssociation: "File for iOS",
  assetLinks: "File for Android",
  cdnTtl: "Time in a CDN",
  clicksUsed: "Clicks used",
  code: "Code",
  codeColumn: "Short code column",
  containing: "Text",
  dateOrder: "Date order",
  decimal: "Decimal mark",
  disabled: "Disabled",
  domain: "Domain",
  encoding: "Encoding",
  expiresAt: "Expires",
  fallbackUrl: "Destination after expiry",
  forwardQuery: "Pass the visitor’s query on",
  hasPassword: "Password",
  importedClicks: "Imported clicks",
  longUrl: "Destination",
  maxClicks: "Click limit",
  monthlyQuota: "New links a month",
  notFoundMessage: "Message for unknown codes",
  notFoundUrl: "Address for unknown codes",
  password: "Password",
  q: "Search",
  ratePerMinute: "Requests a minute",
  redirect: "Redirect",
  ref: "Ref",
  refColumn: "Ref column",
  rootUrl: "Bare address",
  rules: "Rules",
  shortUrl: "Short link",
  split: "Split",
  startsAt: "Starts",
  tags: "Tags",
  title: "Title",
  ttl: "Expires",
  tz: "Time zone",
  urlColumn: "Destination column",
  who: "Address or group",
  workspace: "Workspace",
}));

/** What the app calls the parts of a rule, of a split's side and of the visitor in a trial. */
const PARTS = new Map(Object.entries({
  address: "IP address",
  after: "From",
  at: "Time",
  before: "Until",
  country: "Countries",
  device: "Device",
  language: "Languages",
  longUrl: "Destination",
  network: "Networks",
  os: "System",
  query: "Query",
  weight: "Weight",
}));

/**
 * Advice that only a program could follow, and what a person can do instead.
 * @type {[RegExp, string][]}
 */
const REWORDINGS = [
  [/^from, to: the range has more than .*/, "this period is too long to chart; choose a shorter one"],
  [/^to: is before from; swap them$/, "to: choose a day that is not before the first"],
  [/^(from|to): .* is neither a date since 1970.*/, "$1: choose a day in 1970 or later"],
  [/^(rules\S+): has no condition; .*/, "$1: add a condition, to say which visitors this rule is for"],
  [/^(rules\S+): is empty; .*/, "$1: give at least one, or remove this condition"],
  [/^(rules\S+)\.when: after is not earlier than before.*/, "$1.when.before: choose a time that is later than “From”"],
  [/^password: is empty; .*/, "password: type more than spaces"],
  [/^the request body is larger than the limit of (\d+ KiB), .*/, "this is more than $1 to send; use fewer or shorter entries"],
  [/^rules, split, password, maxClicks and/, "rules, splits, passwords, click limits and"],
  [/^cursor: .*/, "this page of the list is no longer there; start again from the newest"],
  [/^Idempotency-Key: .*/, "an earlier attempt made no link that still works; try once more"],
  [/^replacePrefix: needs both.*/, "give both the old start and the new one"],
  [/^the API key is missing or wrong.*/, "you are not signed in; sign in and try again"],
  [/^a change by a signed-in browser must come from this site.*/, "the server could not tell that this came from its own app; reload it"],
  [/^this key lacks the scope (\w+).*/, "you need $1 access for this; ask an admin"],
  [/^the link .* is not deleted; .*/, "nothing was restored, because a link with this code is in use"],
  [/ has changed since you read it, so nothing was done; read it again$/, " has changed meanwhile, so nothing was done; look at it again"],
  [/^change: /, ""],
  [/; name one in the header .*/, "; choose one"],
  [/^the rows took too long.*/, "the server took too long over the rows"],
  [/is not an RFC 3339 time; .*/, "is not a time that can be used; choose one up to the year 9999"],
  [/, which only --base-url changes$/, ", which is set when the server starts"],
  [/; replace it with --admin-key$/, ", since it is set when the server starts"],
  [/, or send "replace": true .*/, ", or choose another alias"],
  [/, with an Idempotency-Key for a create$/, ""],
  [/[,;] (or |use )null for [\w ]+$/, ""],
  [/, or send links in batches$/, ""],
  [/, or use "ringlet import"$/, ""],
  [/; send fewer at once$/, "; try again in a moment"],
  [/; send a valid one$/, "; wait a minute and try again"],
  [/; leave one out for no limit$/, "; leave a box empty for no limit"],
  [/; add it first, leave it out, or use (".*")$/, "; choose another, such as $1"],
  [/; add it with "ringlet domain add" first$/, "; choose another"],
  [/: "ringlet domain add [^"]*"/, ""],
  [/; to close it, run "ringlet link edit .*/, "; disable it on its page"],
  [/; set that with "ringlet domain edit .*/, "; set that under Domains"],
  [/; write it as in the API$/, ""],
  [/, name it with use$/, ", tick it under “Columns to use”"],
  [/; name one with refColumn$/, "; choose a ref column"],
  [/; say with existing whether .*/, "; go on with this file to choose what they get"],
  [/; sheet picks another$/, "; name another under “How the file is read”"],
  [/, give encoding$/, ", name the encoding under “How the file is read”"],
  [/; codes are case-sensitive$/, "; capital and small letters matter"],
];

/** A quoted text, a URL, a time, the day on which a quota starts again, or a name such as longUrl. */
const TERMS = /"(?:[^"\\]|\\.)*"|\w+:\/\/\S*|(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))|again on (\d{4}-\d\d-\d\d)|\b([a-z]+[A-Z]\w+)/g;

/**
 * Puts times in the reader's zone, and labels in place of names. Quoted texts and URLs are somebody's own, and stay as they are.
 * @param {string} text
 */
const localized = (text) =>
  text.replace(TERMS, (whole, time, day, name, at) => {
    // An example shows how to write a cell of a file.
    if (time && !text.slice(0, at).includes("as in ") && Date.parse(time)) return dateTime(time);
    if (day) return `again on ${dateTime(`${day}T00:00:00Z`)}`;
    return LABELS.has(name) ? `“${LABELS.get(name)}”` : whole;
  });

/**
 * Rewords a message, and takes off the name of the field that it is about.
 * @type {(detail: string) => {field: string, text: string}}
 */
export function parseDetail(detail) {
  const reworded = REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), detail);
  const [, field = "", text = reworded] = /^([a-z][\w.[\]]*?)(?:\[\d+\])?: (.+)$/s.exec(reworded) ?? [];
  return { field, text: localized(text) };
}

/**
 * Names a field, also one such as rules[2].when.country. People count from 1.
 * @param {string} field
 */
function labelOf(field) {
  const [, list, index] = /^(rules|split)\[(\d+)\]/.exec(field) ?? [];
  const part = PARTS.get(field.replace(/.*\./, ""));
  if (list === "rules") return [`Rule ${Number(index) + 1}`, part].filter(Boolean).join(", ");
  if (list === "split") return `Split, ${part} ${Number(index) + 1}`;
  if (field.startsWith("as.")) return part;
  return LABELS.get(field.replace(/^replacePrefix\..*/, "longUrl")) ?? field;
}

/**
 * A message for a place where no field stands beside it.
 * @param {string} detail
 */
export function inWords(detail) {
  const { field, text } = parseDetail(detail);
  const label = labelOf(field);
  return sentence(label ? `${label}: ${text}` : text);
}
