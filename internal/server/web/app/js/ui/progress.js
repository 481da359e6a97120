// The progress of long work, and a way to stop it.

import { retry } from "../api/http.js";
import { fill, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { warnOnLeave } from "../lib/navigation.js";
import { button } from "./buttons.js";

/**
 * A bar that is changed in place, so that its control keeps the focus.
 * @param {string} label
 * @param {Child} [control]
 */
export function progressBar(label, control) {
  const meter = h("progress", { "aria-label": label });
  const status = h("span", { class: "muted" });
  return {
    element: h("div", { class: "progress" }, h("p", {}, h("strong", { role: "status" }, label), status), meter, control),
    /** @param {string} text */
    say: (text) => fill(status, text),
    /**
     * @param {number} done
     * @param {number} [total] absent or 0 if it is not known
     * @param {(n: number) => string} [format]
     */
    set(done, total, format = number) {
      fill(status, total ? `${format(done)} of ${format(Math.max(done, total))}` : done > 0 && `${format(done)} so far`);
      if (total) meter.value = done / total;
    },
  };
}

/**
 * @typedef {object} Run
 * @property {AbortSignal} signal fires when the reader stops the work or leaves the page
 * @property {<T>(call: (signal: AbortSignal) => Promise<T>) => Promise<T>} step makes a call that is safe to repeat, with retries
 * @property {ReturnType<typeof progressBar>["set"]} progress
 */

/**
 * Shows work that the browser does itself in a box, until it ends. Leaving the page stops it, so the reader is asked first.
 * @type {<T>(box: HTMLElement, label: string, page: AbortSignal, work: (run: Run) => Promise<T>) => Promise<T>}
 */
export function runSteps(box, label, page, work) {
  const stopper = new AbortController();
  const signal = AbortSignal.any([page, stopper.signal]);
  const stop = button("Stop", () => stopper.abort());
  const bar = progressBar(label, stop);
  fill(box, bar.element);
  stop.focus();

  /** @param {number} seconds */
  const waiting = (seconds) => bar.say(`The server is busy or out of reach. Trying again in ${seconds} s.`);
  const running = work({ signal, step: (call) => retry(() => call(signal), signal, waiting), progress: bar.set });
  return warnOnLeave(running).finally(() => bar.element.remove());
}
