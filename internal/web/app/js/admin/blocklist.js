// The hosts that no link may lead to.

import { block, listBlocked, unblock } from "../api/admin.js";
import { Problem } from "../api/http.js";
import { fill, focusOn, h } from "../lib/dom.js";
import { count, date, number } from "../lib/format.js";
import { button } from "../ui/buttons.js";
import { confirmed, formDialog } from "../ui/dialog.js";
import { field, input } from "../ui/fields.js";
import { pageHeader } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { table } from "../ui/table.js";
import { toast } from "../ui/toast.js";

const SHOWN = 100;
const PER_CALL = 1000;

/** @param {Visit} visit */
export function blocklistPage({ signal }) {
  const list = loaded(signal, () => listBlocked(signal), draw);

  /** @param {string} host */
  async function lift(host) {
    const text = "Existing links to it work again, and new ones can be made.";
    if (!(await confirmed({ title: `Unblock ${host}?`, text, action: "Unblock host", submit: () => unblock(host) }))) return;
    toast("Host unblocked");
    await list.reload();
    focusOn(list.element);
  }

  /** @param {{hosts: Api.BlockedHost[]}} answer */
  function draw({ hosts }) {
    if (!hosts.length) {
      return h("div", { class: "card" }, empty({ icon: "ban", title: "Nothing is blocked", text: "If a link is used for phishing or malware, block its destination’s host here." }));
    }
    const newest = hosts.toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
    const search = input("filter", { type: "search", placeholder: "Host or reason", oninput: show });
    const rows = h("div");
    const status = h("p", { class: "card-footer muted", role: "status" });

    function show() {
      const wanted = search.value.trim().toLowerCase();
      const found = newest.filter(({ host, reason }) => `${host} ${reason}`.toLowerCase().includes(wanted));
      fill(status, found.length > SHOWN ? `The newest ${SHOWN} of ${number(found.length)} hosts. Filter to find the others.` : count(found.length, "host"));
      fill(rows, table("Blocked hosts", [
        { label: "Host", kind: "lead", cell: ({ host }) => h("strong", {}, host) },
        { label: "Reason", cell: ({ reason }) => reason },
        { label: "Blocked", kind: "tight", cell: ({ createdAt }) => date(createdAt) },
        { label: "Actions", kind: "controls", cell: ({ host }) => button("Unblock", () => lift(host), { kind: "quiet", name: `Unblock ${host}` }) },
      ], found.slice(0, SHOWN)));
    }

    show();
    return [field("Filter", search), h("div", { class: "card flush" }, rows, status)];
  }

  // A long list may have been taken in part before a failure, so the page reloads either way.
  const add = button("Block hosts", () => blockDialog().then(list.reload), { icon: "plus", kind: "primary" });
  return [pageHeader("Blocklist", "Links to these hosts and their subdomains stop working, and new ones are refused.", add), list.element];
}

async function blockDialog() {
  const hosts = h("textarea", { name: "hosts", rows: 5, required: true, spellcheck: "false", autocapitalize: "none", placeholder: "phishing.example" });
  const reason = input("reason");
  const named = () => [...new Set(hosts.value.split(/[\s,]+/).filter(Boolean))];

  async function submit() {
    const all = named();
    if (!all.length) throw new Problem(422, "hosts: name at least one host");
    for (let i = 0; i < all.length; i += PER_CALL) await block(all.slice(i, i + PER_CALL), reason.value.trim());
  }

  const blocked = await formDialog({ title: "Block hosts", action: "Block", danger: true, submit },
    field("Hosts", hosts, "One on each line. Links to them stop at once, in every workspace."),
    field("Reason", reason, "For other admins. Visitors do not see it."));
  if (blocked) toast(`Blocked ${count(named().length, "host")}`);
}
