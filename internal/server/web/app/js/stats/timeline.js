// Clicks over time: people above, bots on a scale of their own below.
// Positions are percentages, so the chart fits any width and its text keeps its size.

import { fill, h, svg } from "../lib/dom.js";
import { compact, count, date, timeFormat } from "../lib/format.js";

const hour = timeFormat({ hour: "numeric" });
const dayAndHour = timeFormat({ weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const day = timeFormat({ month: "short", day: "numeric" });
const weekday = timeFormat({ weekday: "short", month: "short", day: "numeric", year: "numeric" });
const month = timeFormat({ month: "short", year: "numeric" });

/**
 * Turns a series into labelled bars. Long periods are summed by week or month, so that bars stay wide enough to see.
 * @type {(stats: Api.Stats) => {unit: string, points: Point[]}}
 */
export function pointsOf({ series, unit }) {
  if (unit === "hour") {
    /** @param {string} time */
    const tick = (time) => (series.length > 30 ? `${day(time)}, ${hour(time)}` : hour(time));
    return { unit, points: series.map((b) => ({ ...b, tick: tick(b.time), label: dayAndHour(b.time) })) };
  }
  if (series.length <= 120) return { unit, points: series.map((b) => ({ ...b, tick: day(b.time), label: weekday(b.time) })) };
  if (series.length <= 730) return { unit: "week", points: summed(series, (time) => time.getDay() === 1, day) };
  return { unit: "month", points: summed(series, (time) => time.getDate() === 1, month) };
}

/** @type {(days: Api.Bucket[], begins: (time: Date) => boolean, tick: (time: string) => string) => Point[]} */
function summed(days, begins, tick) {
  /** @type {Api.Bucket[][]} */
  const groups = [];
  for (const bucket of days) {
    if (!groups.length || begins(new Date(bucket.time))) groups.push([]);
    groups[groups.length - 1].push(bucket);
  }
  return groups.map((group) => ({
    tick: tick(group[0].time),
    label: `${date(group[0].time)} to ${date(group[group.length - 1].time)}`,
    clicks: group.reduce((sum, bucket) => sum + bucket.clicks, 0),
    bots: group.reduce((sum, bucket) => sum + bucket.bots, 0),
  }));
}

/**
 * @param {Point[]} points
 * @param {{label: string}} place the bar that the reader is on, which outlasts a refresh
 */
export function timeline(points, place) {
  const tooltip = h("div", { class: "tooltip", "aria-hidden": "true", hidden: true });
  const people = plot(points.map((point) => point.clicks), "people", 4);
  const bots = plot(points.map((point) => point.bots), "bots", 1);
  const chart = h("div", {
    class: "timeline",
    // A slider is the control that screen readers step through with the arrow keys.
    role: "slider",
    tabindex: 0,
    "aria-label": "Clicks over time",
    "aria-valuemin": 1,
    "aria-valuemax": points.length,
    onpointermove: point,
    onpointerdown: point,
    onpointerleave: (/** @type {PointerEvent} */ event) => event.pointerType === "mouse" && show(false),
    onfocus: () => show(true),
    onblur: () => show(false),
    onkeydown: step,
  },
  h("p", { class: "series people" }, "People"), people,
  h("p", { class: "series bots" }, "Bots and previews"), bots,
  axis(points), tooltip);
  let index = points.findIndex(({ label }) => label === place.label);
  if (index < 0) index = points.length - 1;

  /** @param {boolean} visible */
  function show(visible) {
    const { label, clicks, bots: botCount } = points[index];
    const words = `${count(clicks, "click")}, ${count(botCount, "bot")}`;
    chart.ariaValueNow = String(index + 1);
    chart.ariaValueText = `${label}: ${words}`;
    fill(tooltip, h("small", {}, label), h("strong", {}, words));
    tooltip.hidden = !visible;
    tooltip.style.setProperty("--at", String((index + 0.5) / points.length));
    for (const series of [people, bots]) {
      series.querySelectorAll("rect").forEach((rect, i) => rect.classList.toggle("current", visible && i === index));
    }
  }

  /** @param {number} to */
  function moveTo(to) {
    index = Math.max(0, Math.min(points.length - 1, to));
    place.label = points[index].label;
    show(true);
  }

  /** @param {PointerEvent} event */
  function point(event) {
    const { left, width } = people.getBoundingClientRect();
    moveTo(Math.floor(((event.clientX - left) / width) * points.length));
  }

  /** @param {KeyboardEvent} event */
  function step(event) {
    const targets = { ArrowLeft: index - 1, ArrowDown: index - 1, ArrowRight: index + 1, ArrowUp: index + 1, Home: 0, End: points.length };
    const to = new Map(Object.entries(targets)).get(event.key);
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(to);
  }

  show(false);
  return chart;
}

/**
 * @param {number[]} values
 * @param {string} series
 * @param {number} lines the most grid lines above zero
 */
function plot(values, series, lines) {
  const most = Math.max(1, ...values);
  const gap = roundUp(most / lines);
  const top = Math.ceil(most / gap) * gap;
  const grid = Array.from({ length: top / gap + 1 }, (_, i) => {
    const y = `${100 - ((i * gap) / top) * 100}%`;
    return [svg("line", { x2: "100%", y1: y, y2: y }), svg("text", { x: -8, y, dy: "0.32em", "text-anchor": "end" }, compact(i * gap))];
  });
  return svg("svg", { class: `plot ${series}`, "aria-hidden": "true" }, grid, bars(values, top));
}

/** @type {(values: number[], top: number) => SVGElement[]} */
function bars(values, top) {
  const slot = 100 / values.length;
  const width = Math.min(slot * 0.72, 9);
  return values.map((value, i) => {
    const height = value && Math.max(1.5, (value / top) * 100);
    return svg("rect", { x: `${(i + 0.5) * slot - width / 2}%`, width: `${width}%`, y: `${100 - height}%`, height: `${height}%`, rx: 2 });
  });
}

/**
 * The next whole number of 1, 2 or 5 times a power of ten.
 * @param {number} n
 */
function roundUp(n) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(n)));
  return ([1, 2, 5].find((factor) => factor * power >= n) ?? 10) * power;
}

/** @param {Point[]} points */
function axis(points) {
  const every = Math.ceil(points.length / 7);
  return svg("svg", { class: "axis", "aria-hidden": "true" }, points.map(({ tick }, i) =>
    i % every === Math.floor((every - 1) / 2)
      && svg("text", { x: `${((i + 0.5) / points.length) * 100}%`, y: 16, "text-anchor": "middle" }, tick)));
}
