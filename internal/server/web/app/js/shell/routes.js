// Which page an address shows, and to whom. isPage in web.go knows the first segments too.

import { auditPage } from "../admin/audit.js";
import { blocklistPage } from "../admin/blocklist.js";
import { clusterPage } from "../admin/cluster.js";
import { domainsPage } from "../admin/domains.js";
import { erasePage } from "../admin/erase.js";
import { keysPage } from "../admin/keys.js";
import { membersPage } from "../admin/members.js";
import { workspacesPage } from "../admin/workspaces.js";
import { campaignPage } from "../campaigns/campaign.js";
import { campaignsPage } from "../campaigns/index.js";
import { jobsPage } from "../jobs/list.js";
import { jobPage } from "../jobs/page.js";
import { detailPage } from "../links/detail.js";
import { homePage } from "../links/home.js";
import { listPage } from "../links/list.js";
import { webhooksPage } from "../webhooks/list.js";
import { webhookPage } from "../webhooks/page.js";
import { accountPage } from "./account.js";

/**
 * @typedef {object} Route
 * @property {string} path under /-/; each segment after the first is "*", and becomes a parameter
 * @property {(visit: Visit) => Child | Promise<Child>} page
 * @property {Api.Scope | "operator"} [needs]
 * @property {{label: string, icon: IconName, admin?: boolean}} [menu]
 */

/** @type {Route[]} */
export const routes = [
  { path: "", page: homePage, menu: { label: "Home", icon: "home" } },
  { path: "links", page: listPage, needs: "read", menu: { label: "Links", icon: "link" } },
  { path: "links/*", page: detailPage, needs: "read" },
  { path: "campaigns", page: campaignsPage, menu: { label: "Campaigns", icon: "send" } },
  { path: "campaigns/*", page: campaignPage },
  { path: "campaigns/*/*", page: campaignPage },
  { path: "jobs", page: jobsPage, needs: "read", menu: { label: "Jobs", icon: "clock" } },
  { path: "jobs/*", page: jobPage },
  { path: "members", page: membersPage, needs: "admin", menu: { label: "Members", icon: "lock", admin: true } },
  { path: "keys", page: keysPage, needs: "admin", menu: { label: "Keys", icon: "key", admin: true } },
  { path: "webhooks", page: webhooksPage, needs: "admin", menu: { label: "Webhooks", icon: "bolt", admin: true } },
  { path: "webhooks/*", page: webhookPage, needs: "admin" },
  { path: "audit", page: auditPage, needs: "admin", menu: { label: "Audit log", icon: "search", admin: true } },
  { path: "erase", page: erasePage, needs: "admin", menu: { label: "Erase data", icon: "trash", admin: true } },
  { path: "workspaces", page: workspacesPage, needs: "operator", menu: { label: "Workspaces", icon: "copy", admin: true } },
  { path: "domains", page: domainsPage, needs: "admin", menu: { label: "Domains", icon: "globe", admin: true } },
  { path: "blocklist", page: blocklistPage, needs: "operator", menu: { label: "Blocklist", icon: "ban", admin: true } },
  { path: "cluster", page: clusterPage, needs: "admin", menu: { label: "Cluster", icon: "ring", admin: true } },
  { path: "account", page: accountPage },
];
