// Finds a rule that one earlier rule leaves no visitor for. It is only a hint: where a visitor goes is for the server to say.

/**
 * Whether every visitor whom the later list admits is admitted by the earlier one. An absent list admits all.
 * @param {string[]} [earlier]
 * @param {string[]} [later]
 * @param {(earlier: string, later: string) => boolean} [covers]
 */
function listCovers(earlier, later, covers = (a, b) => a === b) {
  if (!earlier) return true;
  return Boolean(later?.length && later.every((entry) => earlier.some((each) => covers(each, entry))));
}

/** @type {(earlier: string, later: string) => boolean} */
const languageCovers = (earlier, later) => `${later}-`.startsWith(`${earlier}-`);

/** @type {(earlier: Api.When, later: Api.When) => boolean} */
const covers = (earlier, later) =>
  listCovers(earlier.country, later.country) &&
  listCovers(earlier.os, later.os) &&
  listCovers(earlier.device, later.device) &&
  listCovers(earlier.language, later.language, languageCovers) &&
  listCovers(earlier.network, later.network) &&
  Object.entries(earlier.query ?? {}).every(([name, value]) => later.query?.[name] === value) &&
  (!earlier.after || Date.parse(earlier.after) <= Date.parse(later.after ?? "")) &&
  (!earlier.before || Date.parse(earlier.before) >= Date.parse(later.before ?? ""));

/**
 * Says why nobody would reach a rule, or else is empty.
 * @type {(rules: Api.Rule[], index: number) => string}
 */
export function whyUnreachable(rules, index) {
  const { when } = rules[index];
  if (when.before && Date.parse(when.before) <= Date.now()) return "This rule’s time has ended.";
  // A rule that is still being written has no condition, and takes nobody.
  const earlier = rules.slice(0, index).findIndex((rule) => Object.values(rule.when).some(Boolean) && covers(rule.when, when));
  return earlier < 0 ? "" : `Nobody reaches this rule: rule ${earlier + 1} comes first, and takes all its visitors.`;
}
