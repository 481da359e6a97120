// Finds things on a page by the words that a person sees. Each check returns "" or what is wrong.
window.probe = {
  toasts: [],
  says: (text) => [document.body.innerText, ...probe.toasts].some((said) => said.includes(text)),

  // The legend of the group of fields to look in, if not the whole page or the topmost dialog.
  group: "",
  scope() {
    const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
    return probe.group ? [...top.querySelectorAll("legend")].find((legend) => legend.innerText === probe.group).parentElement : top;
  },
  words: (element) => (element.ariaLabel ?? element.innerText).trim().split("\n")[0],
  shown: (selector) => [...probe.scope().querySelectorAll(selector)].filter((element) => element.checkVisibility()),

  controls: () => probe.shown("a, button, summary, label.choice, [role=option]"),
  control: (name) => probe.controls().find((element) => probe.words(element) === name && !element.matches(":disabled")),
  field: (label) => probe.shown("label").find((element) => probe.words(element) === label)?.control,
  error: (label) => document.getElementById(probe.field(label).getAttribute("aria-describedby").split(" ")[0]).innerText,
  table: (caption) => probe.shown("table").find((table) => (table.caption?.textContent ?? table.ariaLabel) === caption),
  rows: (caption) => [...probe.table(caption)?.tBodies[0].rows ?? []]
    .map((row) => [...row.cells].map((cell) => cell.innerText.trim()).join(" | ")),
  figure: (label) => probe.shown("dt:not(.history dt)")
    .find((term) => term.innerText === label)?.nextElementSibling.innerText.split("\n")[0] ?? "",

  busy() {
    const loading = document.querySelector(".boot, .skeleton, [aria-busy], dialog:not([open])");
    if (document.readyState !== "complete" || loading) return "the page is still loading";
    const broken = [...document.images].find((image) => !image.naturalWidth);
    return broken ? `the image ${broken.src} has not loaded` : "";
  },

  // Scrolls to a control, and gives a point at which a click would reach it.
  aim(name) {
    const control = probe.control(name);
    if (!control) throw new Error(`no control is named "${name}"; there are: ${probe.controls().map(probe.words).join(", ")}`);
    control.scrollIntoView({ block: "center" });
    const box = control.getClientRects()[0];
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (!control.contains(document.elementFromPoint(x, y))) throw new Error(`something covers "${name}"`);
    return { x, y };
  },

  sideways() {
    const wide = [document.documentElement, ...document.querySelectorAll("dialog[open]")]
      .find((element) => element.scrollWidth > element.clientWidth);
    return wide ? `${wide.localName} is ${wide.scrollWidth} px wide in ${wide.clientWidth}` : "";
  },
};

// A toast goes after a few seconds, which a starved test could miss.
new MutationObserver((changes) => {
  for (const { target } of changes) if (target.id === "toasts") probe.toasts.push(target.textContent);
}).observe(document, { childList: true, subtree: true });
