// What the browser remembers between visits. Where it refuses to, the page works without.

export function recall(key, fallback) {
  try {
    return JSON.parse(localStorage.getItem(`ucwm.1.${key}`)) ?? fallback;
  } catch {
    return fallback;
  }
}

/** Gives whether it worked. A value of null is forgotten. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`ucwm.1.${key}`);
    else localStorage.setItem(`ucwm.1.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
