// What the browser remembers. Where it refuses to, the page works without.

function shelf(area) {
  return {
    recall(key, fallback) {
      try {
        return JSON.parse(window[area].getItem(`ucwm.1.${key}`)) ?? fallback;
      } catch {
        return fallback;
      }
    },

    /** Gives whether it worked. A value of null is forgotten. */
    remember(key, value) {
      try {
        if (value === null) window[area].removeItem(`ucwm.1.${key}`);
        else window[area].setItem(`ucwm.1.${key}`, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** Shared by all tabs, and kept between visits. */
export const browser = shelf("localStorage");
/** Kept through a reload or Back, and gone with the tab. */
export const tab = shelf("sessionStorage");
