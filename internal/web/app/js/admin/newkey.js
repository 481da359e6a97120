// Makes a key, and shows it once.

import { createKey } from "../api/admin.js";
import { Problem } from "../api/http.js";
import { h } from "../lib/dom.js";
import { actions, button } from "../ui/buttons.js";
import { copyButton } from "../ui/copy.js";
import { formDialog, openDialog } from "../ui/dialog.js";
import { choice, field, group, input, row } from "../ui/fields.js";
import { note } from "../ui/states.js";
import { SCOPES } from "./scopes.js";

/**
 * @param {Api.Session} session
 * @returns {Promise<boolean>} whether a key was made
 */
export async function newKeyDialog(session) {
  const name = input("name", { required: true, placeholder: "Newsletter tool" });
  const workspace = input("workspace", { required: true, value: session.workspace });
  const scopes = Object.entries(SCOPES).map(([value, words]) => ({ ...words, box: input("scopes", { type: "checkbox", value, checked: value !== "admin" }) }));
  const [rate, quota] = ["ratePerMinute", "monthlyQuota"].map((limit) => input(limit, { type: "number", min: 0, placeholder: "No limit" }));

  let secret = "";
  async function submit() {
    const chosen = scopes.filter(({ box }) => box.checked).map(({ box }) => box.value);
    if (!chosen.length) throw new Problem(422, "Choose at least one scope.");
    const fields = { name: name.value.trim(), workspace: workspace.value.trim(), scopes: chosen, ratePerMinute: Number(rate.value), monthlyQuota: Number(quota.value) };
    secret = (await createKey(fields)).key;
  }

  const made = await formDialog({ title: "New key", action: "Create key", submit },
    field("Name", name, "Who or what will use it."),
    session.operator && field("Workspace", workspace, "A key sees only its workspace’s links. A new name starts a new one."),
    group("Scopes", scopes.map(({ box, label, hint }) => choice(box, label, hint))),
    row(field("Requests a minute", rate), field("New links a month", quota)));
  if (made) {
    openDialog("Your new key", (close) => [
      note("warn", "Copy it now. It is shown only this once."),
      h("code", { class: "secret" }, secret),
      actions(copyButton(secret, "primary"), button("Done", close)),
    ]);
  }
  return made;
}
