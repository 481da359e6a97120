// The app's icons: strokes on a 24-unit grid. They only decorate, so screen readers skip them.

import { svg } from "../lib/dom.js";

const CIRCLE = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  back: "M14 6l-6 6 6 6",
  ban: `${CIRCLE}M5.7 5.7l12.6 12.6`,
  bolt: "M13.5 3 5 13.5h6L10.5 21 19 10.5h-6z",
  chart: "M4 4v16h16M9 16v-4M13.5 16V8M18 16v-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${CIRCLE}M12 7v5l3.5 2`,
  close: "M6 6l12 12M18 6 6 18",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16 4.5a2.4 2.4 0 0 1 3.5 3.5l-11 11zM14 6.5l3.5 3.5",
  exit: "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M10 12h10M16 8l4 4-4 4",
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  home: "M4 10.5 12 4l8 6.5V20h-5.5v-6h-5v6H4z",
  info: `${CIRCLE}M12 11v5.5M12 7.6v.2`,
  key: "M3.5 16a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M11.2 12.8 20 4M16.5 7.5l3 3",
  link: "M9.5 14.5l5-5M11 6.5l1.3-1.3a4.6 4.6 0 0 1 6.5 6.5L17.5 13M13 17.5l-1.3 1.3a4.6 4.6 0 0 1-6.5-6.5L6.5 11",
  lock: "M6 11h12v9H6zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  menu: "M4 7h16M4 12h16M4 17h16",
  move: "M4 12h12M12 8l4 4-4 4M20 5v14",
  person: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 20.5a7.5 5.5 0 0 1 15 0",
  phone: "M8.5 3h7a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 17.5h2",
  plus: "M12 5v14M5 12h14",
  power: "M12 3.5V12M7 6.5a8 8 0 1 0 10 0",
  ring: "M14.5 3.9a8.5 8.5 0 0 1 5.8 10M17.8 18.2a8.5 8.5 0 0 1-11.6 0M3.7 13.9a8.5 8.5 0 0 1 5.8-10M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.3 15.3 20 20",
  send: "M20.5 3.5 3.5 10l7 3.5 3.5 7zM10.5 13.5l10-10",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l.8 13h9.4l.8-13M10.3 11v5M13.7 11v5",
  undo: "M8.5 5 4 9.5 8.5 14M4 9.5h11a5 5 0 0 1 0 10h-4",
  up: "M12 19V5M6 11l6-6 6 6",
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 20h14",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

export const logo = () =>
  svg("svg", { class: "logo", viewBox: "4 4 24 24", "aria-hidden": "true" },
    svg("path", { d: "M24.5 16A8.5 8.5 0 1 1 16 7.5" }),
    svg("circle", { cx: 22.4, cy: 9.6, r: 2.5 }));
