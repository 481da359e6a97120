// The dialogs that add, edit and remove a domain. None undoes a colleague's change unseen.

import { addDomain, editDomain, removeDomain } from "../api/admin.js";
import { hasStatus, Problem } from "../api/http.js";
import { fill, h } from "../lib/dom.js";
import { abridged } from "../lib/format.js";
import { confirmed, formDialog } from "../ui/dialog.js";
import { choice, field, group, input, select, urlInput } from "../ui/form.js";
import { hint } from "../ui/layout.js";
import { appFileFields } from "./domainapps.js";

/**
 * @typedef {Pick<Api.Domain, "rootUrl" | "notFoundUrl" | "notFoundMessage" | "workspaces"> & import("./domainapps.js").AppFiles} Settings
 */
/** @typedef {(name: string) => Promise<Api.Domain | undefined>} Reread */

const LABELS = {
  workspaces: "Who may make links on it",
  rootUrl: "Bare address leads to",
  notFoundUrl: "Unknown codes lead to",
  notFoundMessage: "Message on that page",
  appleAppSiteAssociation: "File for iOS",
  assetLinks: "File for Android",
};
const SETTINGS = /** @type {(keyof Settings)[]} */ (Object.keys(LABELS));

/** @type {Settings} */
const UNSET = { rootUrl: "", notFoundUrl: "", notFoundMessage: "", workspaces: [] };

/** @type {(settings: Settings, name: keyof Settings) => string} */
function asText(settings, name) {
  if (name === "workspaces") return settings.workspaces.toSorted().join(", ");
  const value = settings[name] ?? "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @type {(before: Settings, after: Settings) => (keyof Settings)[]} */
const differing = (before, after) => SETTINGS.filter((name) => asText(before, name) !== asText(after, name));

/** @type {(before: Settings, after: Settings) => Partial<Settings>} */
const changes = (before, after) => Object.fromEntries(differing(before, after).map((name) => [name, after[name]]));

/** @param {Api.Workspace[]} workspaces */
export function addDomainDialog(workspaces) {
  const name = urlInput("name", { required: true, placeholder: "go.example.com" });
  const settings = settingsFields(UNSET, workspaces);
  // What is not set is left out, so that a domain that was removed gets its setting back.
  const submit = async () => addDomain({ name: name.value.trim(), ...changes(UNSET, settings.value()) });
  return formDialog({ title: "Add a domain", action: "Add domain", submit },
    field("Domain", name, "Point its DNS at this server first. Unless the server gets certificates itself, provide one for it."),
    settings.element,
    hint("A domain that was here before gets back its links, and the settings that you leave as they are."));
}

/** @type {(domain: Api.Domain, workspaces: Api.Workspace[], reread: Reread) => Promise<unknown>} */
export function editDomainDialog(domain, workspaces, reread) {
  const settings = settingsFields(domain, workspaces);
  let seen = domain;

  async function submit() {
    const mine = changes(seen, settings.value());
    if (!Object.keys(mine).length) return false;
    try {
      return await editDomain(seen, mine);
    } catch (error) {
      const now = await afterConflict(error, domain, reread);
      settings.set({ ...now, ...changes(seen, settings.value()) });
      const news = whatChanged(seen, now);
      seen = now;
      throw new Problem(412, `${news} Nothing was saved. The form has your changes on top of theirs: check it, and save again.`);
    }
  }

  return formDialog({ title: `Edit ${domain.name}`, action: "Save changes", submit }, settings.element);
}

/** @type {(domain: Api.Domain, reread: Reread) => Promise<unknown>} */
export function removeDomainDialog(domain, reread) {
  let seen = domain;

  async function submit() {
    try {
      await removeDomain(seen);
    } catch (error) {
      const now = await afterConflict(error, domain, reread);
      const news = whatChanged(seen, now);
      seen = now;
      throw new Problem(412, `${news} It was not removed. Confirm again to remove it all the same.`);
    }
  }

  const text = "Its links stop working, though a browser that has kept a permanent redirect may follow it for up to a day. " +
    "Links and settings are kept, and come back if you add the domain again.";
  return confirmed({ title: `Remove ${domain.name}?`, text, action: "Remove domain", submit });
}

/**
 * Gives the domain as it is now if the error says that it has changed, and throws otherwise.
 * @type {(error: unknown, domain: Api.Domain, reread: Reread) => Promise<Api.Domain>}
 */
async function afterConflict(error, { name }, reread) {
  if (!hasStatus(error, 404, 412)) throw error;
  const now = await reread(name);
  if (!now) throw new Problem(404, "Somebody has removed this domain meanwhile.");
  return now;
}

/** @type {(before: Settings, after: Settings) => string} */
function whatChanged(before, after) {
  const news = differing(before, after).map((name) =>
    ` “${LABELS[name]}” is now ${abridged(asText(after, name)) || (name === "workspaces" ? "all workspaces" : "empty")}.`);
  return `Somebody has changed this domain meanwhile.${news.join("")}`;
}

/**
 * @param {Settings & {default?: boolean}} first
 * @param {Api.Workspace[]} workspaces
 * @returns {{element: Child, value: () => Settings, set: (to: Settings) => void}}
 */
function settingsFields(first, workspaces) {
  const emptyRoot = first.default ? "Empty opens this app." : "Empty treats it as an unknown code, and /-/ opens this app.";
  const rootUrl = urlInput("rootUrl");
  const notFoundUrl = urlInput("notFoundUrl");
  const message = input("notFoundMessage");
  const users = select("workspaces", [["", "All workspaces"], ["some", "Only some workspaces"]]);
  const boxes = h("div", { class: "picks" });
  const picker = group("Workspaces", boxes);
  const appFiles = appFileFields(LABELS);
  const sync = () => (picker.hidden = !users.value);
  users.addEventListener("change", sync);

  /** @param {Settings} to */
  function set(to) {
    rootUrl.value = to.rootUrl;
    notFoundUrl.value = to.notFoundUrl;
    message.value = to.notFoundMessage;
    appFiles.set(to);
    users.value = to.workspaces.length ? "some" : "";
    const names = new Set([...workspaces.map(({ name }) => name), ...to.workspaces]);
    fill(boxes, [...names].map((name) =>
      choice(input("workspace", { type: "checkbox", value: name, checked: to.workspaces.includes(name) }), name)));
    sync();
  }

  function value() {
    const picked = [...boxes.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
    // To the API, none means all.
    if (users.value && !picked.length) throw new Problem(422, "workspaces: tick at least one workspace");
    return {
      rootUrl: rootUrl.value.trim(),
      notFoundUrl: notFoundUrl.value.trim(),
      notFoundMessage: message.value.trim(),
      workspaces: users.value ? picked : [],
      ...appFiles.value(),
    };
  }

  set(first);
  const element = [
    field(LABELS.workspaces, users, "Links that exist keep working, whatever you choose."),
    picker,
    field(LABELS.rootUrl, rootUrl, `For visitors who type only the domain. ${emptyRoot}`),
    field(LABELS.notFoundUrl, notFoundUrl, "Empty shows a “Link not found” page."),
    field(LABELS.notFoundMessage, message, "Empty shows the standard words."),
    appFiles.element,
  ];
  return { element, value, set };
}
