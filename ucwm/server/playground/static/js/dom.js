// Building elements. Strings always become text, never markup.

export const $ = (id) => document.getElementById(id);

/** `h("li.step.open", {onclick, title}, ...children)`. Attributes and children that are null are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) fragment.append(child);
  element.replaceChildren(fragment);
}

/** Scrolls `pane` alone, where scrollIntoView would also move the page from under the pointer. */
export function reveal(element, pane) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(8, (outer.height - inner.height) / 2);
  }
}

/** Scrolls the page to a card whose top is not in the upper part of the window, as happens on a narrow screen. */
export function bringIntoView(card) {
  const { top, bottom } = card.getBoundingClientRect();
  if (top < 0 || (bottom > innerHeight && top > innerHeight / 2)) card.scrollIntoView({ block: "start" });
}

/** Leaves alone what is right already, which a screen reader would otherwise read out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A message, with what it has in backticks as code. */
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
