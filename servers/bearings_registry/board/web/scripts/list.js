// The list of objects: searched, filtered and sorted as the route says.

import { byId, html, setChildren } from "./dom.js";
import { board, byStatus, kinds, matcher, objects, searchable } from "./model.js";
import { badge, claimAge, counted, figure } from "./parts.js";
import { adjustRoute, tableLink } from "./route.js";

const ROWS_A_PAGE = 100;
const FILTERS = ["only", "status", "owner"];
const collator = new Intl.Collator(undefined, { numeric: true });

// A column sorts by `value`, with empty values last in both directions.
const listColumns = [
  { id: "name", title: "Object", value: (object) => object.name, cell: nameCell },
  { id: "status", title: "Status", value: (object) => board.statuses.indexOf(object.status), cell: badge },
  { id: "owner", title: "Owner", value: (object) => object.owner || undefined },
  { id: "claim", title: "Held for", value: (object) => object.claimDays, cell: claimAge, largestFirst: true },
  { id: "wave", title: "Wave", value: (object) => object.wave, needsLineage: true },
  {
    id: "holds",
    title: "Holds up",
    value: (object) => object.holdsUp || undefined,
    largestFirst: true,
    needsLineage: true,
  },
  { id: "note", title: "Last note", value: (object) => object.problem ?? object.notes.at(-1) },
].filter(isAvailable);

let listed = [];
let listedFor;
let sortedBy = "";

export function setUpList() {
  setChildren(byId("list-head"), listColumns.map(columnHeader));
  const owners = [...new Set(objects.map((object) => object.owner))].filter(Boolean).sort(collator.compare);
  const available = Object.entries(kinds).filter(([, kind]) => isAvailable(kind));
  setUpFilter(
    "only",
    "All objects",
    available.map(([id, kind]) => new Option(kind.title, id)),
  );
  setUpFilter(
    "status",
    "Any status",
    byStatus(objects).map(([{ name }]) => new Option(name, name)),
  );
  setUpFilter(
    "owner",
    "Any owner",
    owners.map((owner) => new Option(owner, owner)),
  );
  byId("list-more").addEventListener("click", () => addRows()[0].querySelector("a").focus());
  byId("list-rows").addEventListener("keydown", walkRows);
  byId("list-rows").addEventListener("click", ({ target }) => {
    if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr").querySelector("a").click();
  });
}

export const isFiltered = (route) => ["q", "wave", ...FILTERS].some((name) => route[name]);

export function showList(route) {
  // Coming back from a table finds the rows as they were left.
  if (listedFor === JSON.stringify(route)) return;
  listedFor = JSON.stringify(route);
  sortedBy = route.sort ?? kinds[route.only]?.sort ?? "";
  listed = sorted(filtered(route), route.q);
  for (const name of FILTERS) byId(`filter-${name}`).value = route[name] ?? "";
  listColumns.forEach(({ id }, number) => {
    byId("list-head").children[number].ariaSort =
      sortedBy === id ? "ascending" : sortedBy === `-${id}` ? "descending" : null;
  });
  byId("list-count").textContent = isFiltered(route)
    ? `${figure(listed.length)} of ${figure(objects.length)}${route.wave ? `, in wave ${route.wave}` : ""}`
    : figure(objects.length);
  byId("clear-filters").hidden = !isFiltered(route);
  byId("list-empty").hidden = listed.length > 0;
  byId("list-empty").textContent = objects.length ? "Nothing matches." : "There are no objects yet.";
  setChildren(byId("list-rows"));
  addRows();
}

function isAvailable({ needsLineage }) {
  return board.hasLineage || !needsLineage;
}

function setUpFilter(name, any, options) {
  const select = setChildren(byId(`filter-${name}`), new Option(any, ""), options);
  select.addEventListener("change", () => adjustRoute({ [name]: select.value }));
}

function columnHeader({ id, title, largestFirst }) {
  const [first, second] = largestFirst ? [`-${id}`, id] : [id, `-${id}`];
  const button = html("button", {}, title);
  button.addEventListener("click", () => adjustRoute({ sort: sortedBy === first ? second : first }));
  return html("th", { class: `by-${id}`, scope: "col" }, button);
}

function filtered({ q = "", only, status, owner, wave }) {
  return objects
    .filter((object) => (!status || object.status.name === status) && (!owner || object.owner === owner))
    .filter((object) => !wave || object.wave === Number(wave))
    .filter(kinds[only]?.has ?? (() => true))
    .filter(matcher(q));
}

/** With no column chosen, load order stays, except that a search puts the closest names first. */
function sorted(some, query) {
  const column = listColumns.find(({ id }) => id === sortedBy.replace("-", ""));
  if (!column && !query) return some;
  const value = column?.value ?? nameDistance(searchable(query));
  const sign = column && sortedBy.startsWith("-") ? -1 : 1;
  const compare = ([one], [other]) => {
    if (one === undefined || other === undefined) return (one === undefined) - (other === undefined);
    return sign * (typeof one === "number" ? one - other : collator.compare(one, other));
  };
  return some
    .map((object) => [value(object), object])
    .sort(compare)
    .map(([, object]) => object);
}

function nameDistance(wanted) {
  return (object) => {
    const name = searchable(object.name);
    return [name === wanted, name.startsWith(wanted), name.includes(wanted), true].indexOf(true);
  };
}

function addRows() {
  const body = byId("list-rows");
  const rows = listed.slice(body.rows.length, body.rows.length + ROWS_A_PAGE).map(listRow);
  body.append(...rows);
  const left = listed.length - body.rows.length;
  byId("list-more").hidden = !left;
  byId("list-more").textContent = `Show more (${counted(left, "object")} left)`;
  return rows;
}

function listRow(object) {
  const cells = listColumns.map(({ id, value, cell }) =>
    html("td", { class: `by-${id}` }, cell ? cell(object) : value(object)?.toLocaleString("en")),
  );
  return html("tr", {}, cells);
}

function nameCell(object) {
  return [
    html("a", { class: "name", href: tableLink(object), title: object.name }, object.name),
    object.description && html("span", { class: "quiet" }, object.description),
  ];
}

function walkRows(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("a").focus();
}
