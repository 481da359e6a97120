// The form that narrows the list of links.

import { listDomains } from "../api/admin.js";
import { Problem } from "../api/http.js";
import { h } from "../lib/dom.js";
import { zoneName } from "../lib/format.js";
import { submitButton } from "../ui/buttons.js";
import { disclosure, field, form, input, select, setOptions, valuesOf } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { suggestTags } from "../ui/tag-suggestions.js";
import { STATES } from "./parts.js";

/**
 * The filter's fields are named as in the API and in the page's address.
 * @param {Visit} visit
 * @param {(filter: Record<string, string>) => void} apply
 */
export function linkFilters({ query, signal }, apply) {
  /** @param {string} name */
  const given = (name) => query.get(name) ?? "";
  const search = input("q", { type: "search", value: given("q"), placeholder: "Words, a URL, a short link or a ref" });
  const tag = suggestTags(input("tag", { type: "search", value: given("tag"), placeholder: "Any tag" }));
  const states = Object.entries(STATES).map(([name, [label]]) => [name, label]);
  const state = select("state", [["", "Any state"], ...states], given("state"));
  const domain = domainSelect(given("domain"), signal);
  const [from, to] = ["createdFrom", "createdTo"]
    .map((name) => input(name, { type: "date", value: given(name), min: "1970-01-01", max: "9000-12-31" }));
  const further = [state, domain, from, to];
  const values = () => valuesOf([search, tag, ...further]);

  const more = disclosure("More filters",
    h("div", { class: "filters even" }, field("State", state), field("Domain", domain), field("Made from", from), field("Made until", to)),
    hint(`Days are in ${zoneName}.`));
  more.open = further.some((control) => control.value);

  function submit() {
    if (from.value && to.value && to.value < from.value) throw new Problem(422, "createdTo: choose a day that is not before the first");
    apply(values());
  }

  const element = form(submit,
    h("div", { class: "filters" }, field("Search", search), field("Tag", tag), submitButton("Search", { icon: "search" })), more);
  element.role = "search";
  for (const control of [state, domain]) control.addEventListener("change", () => element.requestSubmit());
  return { element, initial: values() };
}

/**
 * It offers the chosen domain at once, and the others when they are known.
 * @type {(chosen: string, signal: AbortSignal) => HTMLSelectElement}
 */
function domainSelect(chosen, signal) {
  /** @param {string[]} names */
  const options = (names) => [...new Set(["", ...names, chosen])].map((name) => [name, name || "Any domain"]);
  const control = select("domain", options([]), chosen);
  listDomains(signal).then(
    ({ domains }) => setOptions(control, options(domains.map(({ name }) => name)), control.value),
    () => {}); // the list of links says so if the server does not answer
  return control;
}
