// Preferences kept in this browser.

import { recall, remember } from "./storage.js";

export const currentTheme = () => recall("theme") || "system";

/** @param {string} [theme] "system", "light" or "dark" */
export function applyTheme(theme = currentTheme()) {
  document.documentElement.dataset.theme = theme;
  remember("theme", theme === "system" ? "" : theme);
}

const KEPT = 6;

/**
 * The campaigns last opened, for a key that may not list them.
 * @type {(workspace: string) => string[]}
 */
export function recentCampaigns(workspace) {
  const [owner, ...tags] = recall("campaigns").split("\n");
  return owner === workspace ? tags : [];
}

/** @type {(workspace: string, tag: string) => void} */
export const noteCampaign = (workspace, tag) =>
  remember("campaigns", [workspace, ...[...new Set([tag, ...recentCampaigns(workspace)])].slice(0, KEPT)].join("\n"));

export const forgetCampaigns = () => remember("campaigns", "");
