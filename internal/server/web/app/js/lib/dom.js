// Builds elements. Strings become text nodes, so nothing from the API is ever parsed as markup.

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, props?: Props, ...children: Child[]) => HTMLElementTagNameMap[K]} */
export function h(tag, props = {}, ...children) {
  return build(document.createElement(tag), props, children);
}

/** @type {<K extends keyof SVGElementTagNameMap>(tag: K, props?: Props, ...children: Child[]) => SVGElementTagNameMap[K]} */
export function svg(tag, props = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * Replaces what an element holds.
 * @type {(element: Element, ...children: Child[]) => void}
 */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
}

const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/** @type {(control: Element) => string | null} */
const nameOf = (control) => control.ariaLabel ?? control.textContent;

/**
 * Like fill, but a focus that was inside moves to the new control of the same name, or else to the element itself.
 * @type {(element: HTMLElement, ...children: Child[]) => void}
 */
export function refill(element, ...children) {
  const focused = element.querySelector(":focus");
  if (!focused) return fill(element, children);
  const namesakes = () => [...element.querySelectorAll(FOCUSABLE)].filter((control) => nameOf(control) === nameOf(focused));
  const position = namesakes().indexOf(focused);
  fill(element, children);
  const successor = namesakes()[position];
  if (!successor) element.tabIndex = -1;
  /** @type {HTMLElement} */ (successor ?? element).focus({ preventScroll: true });
}

/**
 * Moves the keyboard and the screen reader to an element that is not a control.
 * @param {HTMLElement | null} element
 */
export function focusOn(element) {
  element?.setAttribute("tabindex", "-1");
  element?.focus();
}

/**
 * Tells the elements around that what the reader has entered has changed, as typing does.
 * @param {Element} element
 */
export function announceInput(element) {
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

let lastId = 0;

export const newId = () => `id-${++lastId}`;

/** @type {<E extends Element>(element: E, props: Props, children: Child[]) => E} */
function build(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/** @type {(child: Child) => (Node | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}
