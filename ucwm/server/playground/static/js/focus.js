// Keyboard and pointer habits that the lists share.

const MOVES = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** Makes a list one stop for Tab, with the arrow keys moving inside it. Call the result after each redraw. */
export function roving(list, selector = "button") {
  const items = () => [...list.querySelectorAll(selector)];
  const settle = (stop) => items().forEach((item, _, all) => (item.tabIndex = item === (stop ?? all[0]) ? 0 : -1));
  list.addEventListener("focusin", ({ target }) => target.matches(selector) && settle(target));
  list.addEventListener("keydown", (event) => {
    if (!(event.key in MOVES) || event.defaultPrevented || event.altKey || event.metaKey) return;
    const shown = items().filter((item) => item.offsetParent);
    const index = shown.indexOf(event.target) + MOVES[event.key];
    shown[Math.max(0, Math.min(shown.length - 1, index))].focus();
    event.preventDefault();
  });
  return settle;
}

/** Redraws a list of buttons, and keeps the focus at the same place in it. */
export function redraw(list, draw) {
  const index = [...list.children].indexOf(document.activeElement);
  draw();
  list.children[index]?.focus({ preventScroll: true });
}

/** Reports the item under the pointer, or else the one with the focus, or else null. */
export function pointing(list, selector, report) {
  let last = null;
  const point = (target) => {
    const item = list.contains(target) ? target.closest(selector) : null;
    if (item !== last) report((last = item));
  };
  list.addEventListener("pointerover", ({ target }) => point(target));
  list.addEventListener("pointerleave", () => point(document.activeElement));
  list.addEventListener("focusin", ({ target }) => point(target));
  list.addEventListener("focusout", ({ relatedTarget }) => point(relatedTarget));
}
