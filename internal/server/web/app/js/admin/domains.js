// Short domains: who may use each, what it does with its bare address and with unknown codes, its app links and its certificate.

import { listDomains, listWorkspaces, retryCertificate } from "../api/admin.js";
import { h } from "../lib/dom.js";
import { blockedUrl, outsideLink } from "../links/parts.js";
import { actions, button } from "../ui/buttons.js";
import { badge, facts, hint, pageHeader, sectionHeader } from "../ui/layout.js";
import { loaded, note } from "../ui/states.js";
import { toastFailure } from "../ui/toast.js";
import { certificateFact } from "./certificate.js";
import { servedAppFiles } from "./domainapps.js";
import { addDomainDialog, editDomainDialog, removeDomainDialog } from "./domainforms.js";

/** @param {Visit} visit */
export function domainsPage({ session, signal }) {
  const list = loaded(signal, () => listDomains(signal), ({ domains }) => domains.map(domainCard));

  /** @type {(dialog: (workspaces: Api.Workspace[]) => Promise<unknown>, message: string) => Promise<void>} */
  const withWorkspaces = (dialog, message) => list.reloadAfter(listWorkspaces(session, signal).then(dialog), message).catch(toastFailure);

  /**
   * Reads a domain again after a colleague's change, and shows it on the page too.
   * @param {string} name
   */
  async function reread(name) {
    list.reload();
    const { domains } = await listDomains(signal);
    return domains.find((domain) => domain.name === name);
  }

  /** @param {Api.Domain} domain */
  function controls(domain) {
    const edit = () => withWorkspaces((workspaces) => editDomainDialog(domain, workspaces, reread), "Changes saved");
    const remove = () => list.reloadAfter(removeDomainDialog(domain, reread), "Domain removed");
    return actions(
      button("Edit", edit, { icon: "edit", name: `Edit ${domain.name}` }),
      !domain.default && button("Remove", remove, { icon: "trash", kind: "quiet danger", name: `Remove ${domain.name}` }));
  }

  /** @type {(domain: Api.Domain) => HTMLElement} */
  function domainCard(domain) {
    const { name, notFoundMessage, workspaces, allowed } = domain;
    const notFoundPage = notFoundMessage ? `Show “${notFoundMessage}”` : "Show the standard “Link not found” page";
    const users = workspaces.length ? `Only ${workspaces.join(", ")}` : allowed && "All workspaces";
    const retry = () => list.reloadAfter(retryCertificate(domain), "Trying again").catch(toastFailure);
    return h("section", { class: "card stack" },
      sectionHeader([name, " ", domain.default && badge("Default", "good")], session.operator && controls(domain)),
      facts([
        ["New links", [users, !allowed && hint(`The workspace ${session.workspace} cannot make links on it.`)]],
        ["Bare address", bareAddress(domain)],
        ["Unknown codes", outcome(domain, "notFoundUrl", "Lead to ", notFoundPage)],
        ["App links", servedAppFiles(domain)],
        certificateFact(domain, session.operator && retry),
      ]));
  }

  const add = button("Add domain", () => withWorkspaces(addDomainDialog, "Domain added"), { icon: "plus", kind: "primary" });
  return [
    pageHeader("Domains", "Each domain has codes of its own, which its workspaces share.", session.operator && add),
    !session.operator && note("info", "Only an operator can change domains."),
    list.keepFresh("The domains could not be read just now. This is how they last looked."),
    list.element,
  ];
}

/** @type {(domain: Api.Domain) => Child} */
function bareAddress(domain) {
  if (domain.rootUrl === "/-/") return "Opens this app";
  return outcome(domain, "rootUrl", "Leads to ", domain.default ? "Opens this app" : "Is treated as an unknown code");
}

/**
 * What a visitor meets where a setting names a destination.
 * @type {(domain: Api.Domain, setting: "rootUrl" | "notFoundUrl", leads: string, otherwise: string) => Child}
 */
function outcome(domain, setting, leads, otherwise) {
  const url = domain[setting];
  if (!url) return otherwise;
  if (!domain.blocked.includes(setting)) return [leads, outsideLink(url)];
  return [otherwise, blockedUrl(url)];
}
