// Keyboard and pointer habits that the lists share.

const MOVES = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** An item of a tree may be taller than its pane, so it is its label that must be seen. */
export function focusOn(item) {
  item?.focus({ preventScroll: true });
  (item?.role === "treeitem" ? item.firstElementChild : item)?.scrollIntoView({ block: "nearest" });
}

/** Makes a list one stop for Tab, with the arrow keys moving inside it. Call the result after each redraw. */
export function roving(list, selector = "button") {
  const items = () => [...list.querySelectorAll(selector)];
  const settle = (stop) => items().forEach((item, _, all) => (item.tabIndex = item === (stop ?? all[0]) ? 0 : -1));
  list.addEventListener("focusin", ({ target }) => target.matches(selector) && settle(target));
  list.addEventListener("keydown", (event) => {
    if (!(event.key in MOVES) || event.defaultPrevented || event.altKey || event.metaKey) return;
    const shown = items().filter((item) => item.offsetParent);
    const index = shown.indexOf(event.target) + MOVES[event.key];
    focusOn(shown[Math.max(0, Math.min(shown.length - 1, index))]);
    event.preventDefault();
  });
  return settle;
}

/** Redraws a list. The focus stays on its item, or else at that place, or else goes to `fallback`. */
export function redraw(list, draw, { selector = "button", fallback } = {}) {
  const [focused, items] = [document.activeElement, () => [...list.querySelectorAll(selector)]];
  const index = items().indexOf(focused);
  draw();
  if (index < 0 || focused === document.activeElement) return;
  const before = items().slice(0, index + 1).findLast((item) => item.offsetParent);
  (focused.isConnected ? focused : (before ?? fallback))?.focus({ preventScroll: true });
}

/** Reports the item under the pointer, or else the one with the focus, or else null. */
export function pointing(list, selector, report) {
  let last = null;
  const point = (target) => {
    const item = list.contains(target) ? target.closest(selector) : null;
    if (item !== last) report((last = item));
  };
  // Not "pointerover", which also comes when a list is redrawn under a pointer at rest.
  list.addEventListener("pointermove", ({ target }) => point(target));
  list.addEventListener("pointerleave", () => point(document.activeElement));
  list.addEventListener("focusin", ({ target }) => point(target));
  list.addEventListener("focusout", ({ relatedTarget }) => point(relatedTarget));
}
