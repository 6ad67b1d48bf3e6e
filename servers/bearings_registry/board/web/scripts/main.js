// Starts the page, and shows the view that the route names.

import { byId, html, setChildren } from "./dom.js";
import { isFiltered, setUpList, showList } from "./list.js";
import { board } from "./model.js";
import { drawOverview } from "./overview.js";
import { counted, icon } from "./parts.js";
import { adjustRoute, currentRoute, linkTo, openRoute } from "./route.js";
import { setUpTableView, showTable } from "./table-view.js";

const BROKEN_RECORDS_SHOWN = 3; // More than these start folded.

let shownRoute = {};
let home = { scroll: 0, focus: null }; // As it was left for a table.

function showRoute() {
  const [previous, route] = [shownRoute, currentRoute()];
  shownRoute = route;
  if (route.table && !previous.table) home = { scroll: scrollY, focus: document.activeElement };
  byId("home").hidden = Boolean(route.table);
  byId("table-view").hidden = !route.table;
  byId("search").value = route.q ?? "";
  document.title = route.table ? `${route.table} · Migration board` : "Migration board";
  if (!route.table) return showHome(route, previous);
  showTable(route);
  if (route.table !== previous.table) byId("chain-title").focus();
}

function showHome(route, previous) {
  const isBack = previous.table && byId("back").getAttribute("href") === linkTo(route);
  byId("back").href = linkTo(route);
  // What is found belongs right under the search box.
  byId("overview").hidden = Boolean(route.q);
  showList(route);
  if (isBack) {
    if (document.activeElement !== byId("search")) home.focus?.focus({ preventScroll: true });
    scrollTo(0, home.scroll);
  } else if (route.q !== previous.q || previous.table) {
    scrollTo(0, 0);
  } else if (isFiltered(route) && !byId("list").contains(document.activeElement)) {
    byId("list-title").focus({ preventScroll: true });
    byId("list").scrollIntoView();
  }
}

function showWarnings() {
  const { warnings, brokenRecords } = board;
  const broken = html(
    "details",
    brokenRecords.length <= BROKEN_RECORDS_SHOWN ? { open: "" } : {},
    html("summary", {}, `${counted(brokenRecords.length, "broken record")}: the figures below may be incomplete`),
    html(
      "ul",
      {},
      brokenRecords.map((problem) => html("li", {}, problem)),
    ),
  );
  setChildren(
    byId("warnings"),
    warnings.map((warning) => html("p", {}, icon("blocked"), warning)),
    brokenRecords.length && broken,
  );
  byId("warnings").hidden = !warnings.length && !brokenRecords.length;
}

function setUpSearch() {
  const search = byId("search");
  search.addEventListener("input", () => {
    if (currentRoute().table) openRoute({ q: search.value });
    else adjustRoute({ q: search.value });
  });
  search.addEventListener("keydown", (event) => {
    if (!search.value || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    const first = byId("list-rows").querySelector("a");
    if (event.key === "Enter") first?.click();
    else first?.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.target === search || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && shownRoute.table) byId("back").click();
    if (event.key === "/") {
      event.preventDefault();
      search.focus();
      search.select();
    }
  });
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

byId("written-at").dateTime = board.writtenAt;
byId("written-at").textContent = new Date(board.writtenAt).toLocaleString("en-GB", {
  dateStyle: "medium",
  timeStyle: "short",
});
// A filter that is already set changes no address when it is clicked again, but must still lead to the list.
byId("overview").addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && showRoute());
byId("theme").addEventListener("click", switchTheme);
showWarnings();
drawOverview();
setUpList();
setUpTableView();
setUpSearch();
history.scrollRestoration = "manual";
addEventListener("hashchange", showRoute);
showRoute();
