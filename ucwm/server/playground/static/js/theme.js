// Light or dark: the system's choice, until the visitor makes another.

import { $ } from "./dom.js";
import { browser } from "./storage.js";

const system = matchMedia("(prefers-color-scheme: dark)");
let chosen = browser.recall("theme", null);

const systemTheme = () => (system.matches ? "dark" : "light");
const otherTheme = () => ((chosen ?? systemTheme()) === "dark" ? "light" : "dark");

function apply() {
  document.documentElement.style.colorScheme = chosen ?? "";
  $("theme").textContent = otherTheme() === "dark" ? "Dark theme" : "Light theme";
}

$("theme").addEventListener("click", () => {
  chosen = otherTheme() === systemTheme() ? null : otherTheme();
  browser.remember("theme", chosen);
  apply();
});
system.addEventListener("change", apply);
apply();
