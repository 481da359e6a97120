// The cluster: a ring for each region, the edges, and a box that finds where a code lives.

import { getRing, locate } from "../api/admin.js";
import { fill, h, svg } from "../lib/dom.js";
import { capitalized, count, dateTime, percent } from "../lib/format.js";
import { submitButton } from "../ui/buttons.js";
import { field, form, input } from "../ui/form.js";
import { badge, card, facts, hint, pageHeader, sectionHeader, table } from "../ui/layout.js";
import { loaded, note } from "../ui/states.js";
import { cacheCell, edgesCard, healthBadge } from "./edges.js";

/** @param {Visit} visit */
export function clusterPage({ session, signal }) {
  /** @type {Api.Place | undefined} */
  let place;
  const rings = loaded(signal, () => getRing(signal), (ring, stale) => [
    ring.regions.map((region) => regionCard(ring, region, stale, place)),
    ring.edges?.length > 0 && edgesCard(ring.edges, stale), // a node of an earlier release lists none
  ]);
  // This page is left open to be watched, so it never slows down.
  const warning = rings.keepFresh("The cluster could not be reached just now. This is how it last looked.", 5);

  const code = input("code", { required: true, placeholder: "A code or a short link" });
  const answer = h("div", { role: "status", class: "answer" });

  async function find() {
    fill(answer);
    place = undefined;
    place = await locate(code.value.trim(), signal);
    fill(answer, placeFacts(place));
    await rings.reload();
  }

  return [
    pageHeader("Cluster", "The nodes of a region share its cache. Each owns the share of codes that its arc shows."),
    warning,
    rings.element,
    session.operator && card("Where does a code live?",
      form(find, h("div", { class: "filters" }, field("Code", code), submitButton("Locate", { icon: "search" }))),
      answer),
  ];
}

/** @param {Api.Place} place */
const placeFacts = (place) =>
  facts([
    place.exists === false && ["Link", "No link has this code. This is where one would live."],
    place.exists === null && ["Link", "The store did not answer, so it is not known whether a link has this code."],
    ["Owner", [h("strong", {}, place.owner), `, by partition ${place.partition}`]],
    ["Heir", place.heir ? `${place.heir}, if the owner leaves` : "None: this ring has one node"],
    place.exists !== false && ["Cached on", place.cachedOn?.join(", ") || "No node at the moment"],
    place.exists && ["Kind of code", capitalized(place.style)],
    place.exists && place.homeRegion && ["Minted",
      [`In ${place.homeRegion}`, place.mintedAt && `, by worker ${place.worker}, ${dateTime(place.mintedAt)}`]],
  ]);

const COLOURS = 6;
/** @type {Record<Api.RingNode["state"], "good" | "warn" | "bad">} */
const TONES = { alive: "good", leaving: "warn", unreachable: "bad" };

/** @type {(node: Api.RingNode, i: number) => string} */
const colour = (node, i) => (node.state === "unreachable" ? "node-down" : `node-${i % COLOURS}`);

/**
 * One region: its ring, with an arc for each node's share, and the same as a table.
 * @param {Api.Ring} ring
 * @param {string} region
 * @param {boolean} stale whether the server has stopped answering, so that nothing is known of the nodes' health
 * @param {Api.Place} [place] the located code, whose owner is marked
 */
function regionCard(ring, region, stale, place) {
  const nodes = ring.nodes.filter((node) => node.region === region);
  const here = region === ring.region;
  const owner = here ? place?.owner : undefined;
  const alive = nodes.filter((node) => node.state === "alive");
  const agreed = new Set(alive.map((node) => node.digest)).size <= 1;
  const outside = here ? ring.outside : [];
  const healthy = nodes.length > 0 && alive.length === nodes.length && agreed && !outside.length;
  return h("section", { class: `card stack ${stale ? "stale" : ""}` },
    sectionHeader([`Region ${region} `, here && !stale && badge("Serving this page")], healthBadge(stale, healthy)),
    !nodes.length && note("warn", "This region did not answer, or none of its nodes has reported."),
    !agreed && note("warn", "These nodes do not all see the same ring. That is normal for a few seconds after one joins or leaves."),
    outside.length > 0 && note("warn",
      `Not on this ring: ${outside.map((node) => node.name).join(", ")}. They are cut off, have another secret, or have just died.`),
    nodes.length > 0 && h("div", { class: "region" },
      drawing(nodes, stale ? "?" : alive.length, owner),
      nodeTable(region, nodes, stale, owner)));
}

/** @type {(nodes: Api.RingNode[], alive: number | "?", owner?: string) => SVGElement} */
function drawing(nodes, alive, owner) {
  const gap = nodes.length > 1 ? Math.min(1, 15 / nodes.length) : 0;
  let start = 0;
  const arcs = nodes.map((node, i) => {
    const from = start;
    const length = Math.max(0, node.share * 100 - gap);
    start += node.share * 100;
    return svg("circle", {
      class: `${colour(node, i)} ${node.name === owner ? "owner" : ""}`,
      cx: 100, cy: 100, r: 80, pathLength: 100, transform: "rotate(-90 100 100)",
      "stroke-dasharray": `${length} ${100 - length}`, "stroke-dashoffset": -(from + gap / 2),
    }, svg("title", {}, `${node.name}: ${percent(node.share)}`));
  });
  const label = `A ring of ${count(nodes.length, "node")}, ${alive} alive`;
  return svg("svg", { class: "ring", viewBox: "0 0 200 200", role: "img", "aria-label": label },
    arcs,
    svg("text", { class: "ring-figure", x: 100, y: 102 }, `${alive} of ${nodes.length}`),
    svg("text", { x: 100, y: 123 }, nodes.length === 1 ? "node alive" : "nodes alive"));
}

/** @type {(region: string, nodes: Api.RingNode[], stale: boolean, owner?: string) => HTMLElement} */
function nodeTable(region, nodes, stale, owner) {
  /** @type {(draw: (node: Api.RingNode) => Child) => (node: Api.RingNode) => Child} */
  const ifKnown = (draw) => (node) => (node.state === "unreachable" ? "Unknown" : draw(node));
  return table(`Nodes of the region ${region}`, [
    {
      label: "Node",
      kind: "lead",
      cell: (node) => [
        h("span", { class: `swatch ${colour(node, nodes.indexOf(node))}` }), h("strong", {}, node.name), " ",
        node.name === owner && badge("Owner", "warn"),
        node.version && hint(`Version ${node.version}`),
      ],
    },
    { label: "Health", kind: "tight", cell: (node) => (stale ? badge("Unknown") : badge(capitalized(node.state), TONES[node.state])) },
    { label: "Share", kind: "number", cell: (node) => percent(node.share) },
    { label: "Hit rate", kind: "number", cell: ifKnown((node) => percent(node.hitRate)) },
    { label: "Cache", kind: "number", cell: ifKnown(cacheCell) },
  ], nodes);
}
