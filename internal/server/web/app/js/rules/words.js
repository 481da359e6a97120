// Rules and splits in a person's words.

import { capitalized, dateTime, rate } from "../lib/format.js";
import { countryName, DEVICES, EU, languageName, SYSTEMS } from "./names.js";

const anyOf = new Intl.ListFormat("en", { type: "disjunction" });
const allOf = new Intl.ListFormat("en", { type: "conjunction" });

/**
 * The European Union is named in place of its members.
 * @param {string[]} codes
 */
function places(codes) {
  if (!EU.every((code) => codes.includes(code))) return codes.map(countryName);
  return ["the European Union", ...codes.filter((code) => !EU.includes(code)).map(countryName)];
}

/** @param {keyof typeof DEVICES} device */
const aDevice = (device) => `a ${device === "tv" ? DEVICES.tv : DEVICES[device].toLowerCase()}`;

/**
 * Such as "In Germany or Austria, on a phone".
 * @param {Api.When} when
 */
export function whenInWords({ country, os, device, language, network, query, after, before }) {
  const parts = [
    country && `in ${anyOf.format(places(country))}`,
    os && `on ${anyOf.format(os.map((system) => SYSTEMS[system]))}`,
    device && `on ${anyOf.format(device.map(aDevice))}`,
    language && `with the language ${anyOf.format(language.map(languageName))}`,
    network && `from the network ${anyOf.format(network)}`,
    query && `with ${allOf.format(Object.entries(query).map(([name, value]) => `“${name}=${value}”`))} in the short link`,
    after && `from ${dateTime(after)}`,
    before && `until ${dateTime(before)}`,
  ];
  return capitalized(parts.filter(Boolean).join(", "));
}

/**
 * Each side's percentage of the visitors.
 * @param {{weight: number}[]} sides
 */
export function sharesOf(sides) {
  const total = sides.reduce((sum, { weight }) => sum + weight, 0);
  return sides.map(({ weight }) => rate(weight / total));
}

/**
 * Whether visitors of one short URL may get different answers, which no browser or CDN then keeps.
 * @param {Api.Link | Api.Content} version
 */
export const dependsOnVisitor = ({ rules, split, hasPassword, maxClicks }) => Boolean(rules || split || hasPassword || maxClicks);
