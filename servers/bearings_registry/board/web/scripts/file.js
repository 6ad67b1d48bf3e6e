// Starts the page that `bearings board` writes, which carries its data.

import { byId } from "./dom.js";
import { showBoard } from "./page.js";
import { currentRoute, linkTo } from "./route.js";

const THEME_KEY = "bearings-theme";
const COPIED_MILLISECONDS = 2000;
const { dataset } = document.documentElement;

/** A browser may refuse storage to a local file. The theme then lasts until a reload. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
}

async function copyLink({ target }) {
  try {
    await navigator.clipboard.writeText(new URL(linkTo(currentRoute()), location.href).href);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (target.textContent = "Copy link"), COPIED_MILLISECONDS);
}

dataset.theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
byId("theme").addEventListener("click", switchTheme);
for (const button of document.querySelectorAll(".copy-link")) button.addEventListener("click", copyLink);
showBoard(JSON.parse(byId("data").textContent));
