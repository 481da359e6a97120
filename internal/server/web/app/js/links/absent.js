// What a link's page says when there is no link to show.

import { h } from "../lib/dom.js";
import { dateTime, millis } from "../lib/format.js";
import { linkPage, shortName } from "../lib/urls.js";
import { button, linkButton } from "../ui/buttons.js";
import { facts, pageHeader } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { whenAndWho } from "./changes.js";
import { workspaceLink } from "./workspaces.js";

export const missingLink = () =>
  empty({
    icon: "search",
    title: "Link not found",
    text: "This workspace has no link with that code. Capital and small letters matter.",
    action: linkButton("See all links", "/-/links"),
    as: "h1",
  });

export const departedLink = () =>
  empty({
    icon: "move",
    title: "This link is no longer in this workspace",
    text: "An operator can tell you whether it was moved, and where.",
    action: linkButton("See all links", "/-/links"),
    as: "h1",
  });

/** @type {(name: Api.LinkName, workspace: string) => HTMLElement} */
export const linkElsewhere = (name, workspace) =>
  empty({
    icon: "move",
    title: "This link is in another workspace",
    text: `It belongs to the workspace ${workspace}.`,
    action: workspaceLink(workspace, linkPage(name), { class: "button primary" }, `Open it in ${workspace}`),
    as: "h1",
  });

/** @param {Api.LinkName} name */
export const replacedLink = (name) =>
  empty({
    icon: "alert",
    title: "This link was replaced",
    text: "The link that you opened is gone, and its alias has passed to another link.",
    action: linkButton("Open the newer link", linkPage(name)),
    as: "h1",
  });

/**
 * @param {Api.LinkName} name
 * @param {Api.Change | undefined} deletion has no before if the link's content was not kept
 * @param {Api.Session} session
 * @param {(() => unknown) | false} restore false if the reader may not
 */
export function deletedLink(name, deletion, { deletedFor }, restore) {
  const until = deletion?.before && new Date(Date.parse(deletion.at) + millis(deletedFor));
  const erased = deletion?.action === "link.erased";
  return [
    pageHeader(erased ? "This link was erased" : "This link was deleted", "Visitors are told that it has been removed.",
      until && restore && button("Restore", restore, { icon: "undo", kind: "primary" })),
    h("div", { class: "card" }, facts([
      name.domain ? ["Short link", shortName(name)] : ["Code", name.code],
      deletion && [erased ? "Erased" : "Deleted", whenAndWho(deletion.at, deletion.actor)],
      ["Restoring", until
        ? `Possible until ${dateTime(until)}, unless a new link takes its code. Its settings and clicks are kept.`
        : "Not possible, since what this link held was not kept."],
    ])),
  ];
}
