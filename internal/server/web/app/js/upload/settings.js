// The domain, style, expiry and click limit of an upload's new links. The campaign's own are the defaults.

import { h } from "../lib/dom.js";
import { dateTime, millis } from "../lib/format.js";
import { lifetimes, SPANS } from "../ui/expiry.js";
import { field, row, select, valuesOf } from "../ui/form.js";
import { hint } from "../ui/layout.js";

const STYLES = new Map([["compact", "Compact: 7 characters, for SMS"], ["snowflake", "Snowflake: 9, harder to guess"]]);
const LIMITS = [["1", "1: one-time links"], ...["2", "3", "5", "10", "100"].map((n) => [n, n]), ["none", "No limit"]];
const AUTOMATIC = ["", "Automatic"];
/** An expiry that is this near to what the server's default gives is taken to be that. */
const NEAR_MILLIS = 3_600_000;

/**
 * Each first choice leaves it to the server, and is named after what a check found it to be.
 * @param {Api.Domain[]} domains those that the workspace may use
 * @param {string} defaultTtl
 */
export function linkFields(domains, defaultTtl) {
  const domain = select("domain", [AUTOMATIC, ...domains.map(({ name }) => [name, name])]);
  const style = select("style", [AUTOMATIC, ...STYLES]);
  const ttl = select("ttl", [AUTOMATIC, ...Object.entries(SPANS), ["never", "Never"]]);
  const maxClicks = select("maxClicks", [AUTOMATIC, ...LIMITS]);

  /** @type {(expiresAt: string | null | undefined, checkedAt: string) => string} */
  function expiryName(expiresAt, checkedAt) {
    if (!expiresAt) return "Never (the default)";
    const isServers = defaultTtl && Math.abs(Date.parse(expiresAt) - Date.parse(checkedAt) - millis(defaultTtl)) < NEAR_MILLIS;
    return isServers ? lifetimes(defaultTtl)[0][1] : `On ${dateTime(expiresAt)}`;
  }

  /** @type {(report: Api.Upload, checkedAt: string) => void} */
  function show(report, checkedAt) {
    if (!report.urlColumn) return;
    const usual = namesDomains(report) ? `The file’s, or else ${report.domain}` : `${report.domain} (the default)`;
    if (!domain.value) domain.options[0].text = usual;
    if (!style.value) style.options[0].text = `${STYLES.get(report.style)} (the default)`;
    if (!ttl.value) ttl.options[0].text = expiryName(report.expiresAt, checkedAt);
    if (!maxClicks.value) maxClicks.options[0].text = limitName(report);
  }

  /**
   * The server's default domain may be kept to other workspaces. If a check has used it, this chooses another and returns true.
   * @param {Api.Upload} report
   */
  function avoidKeptDomain(report) {
    if (domain.value || !report.urlColumn || namesDomains(report) || domains.some(({ name }) => name === report.domain)) return false;
    domain.options[0].remove();
    domain.value = domains[0].name;
    return true;
  }

  const element = h("div", { class: "stack" },
    row(field("Domain", domain), field("Generated codes", style), field("Expires", ttl)),
    row(field("Click limit", maxClicks, "How many people get through each link. A column “maxClicks” can give any other number.")),
    hint("These are for new links. They start as what the campaign’s links have, or else as the server’s defaults."));
  return { element, show, avoidKeptDomain, query: () => valuesOf([domain, style, ttl, maxClicks]) };
}

/** @type {(report: Api.Upload, name: string) => boolean} */
const fills = ({ columns }, name) => columns.some(({ field: target, used }) => used && target === name);

/** @param {Api.Upload} report */
const namesDomains = (report) => fills(report, "domain");

/** @param {Api.Upload} report */
function limitName(report) {
  if (fills(report, "maxClicks")) return "The file’s, or else no limit";
  return report.maxClicks ? `${report.maxClicks} (the default)` : "No limit (the default)";
}
