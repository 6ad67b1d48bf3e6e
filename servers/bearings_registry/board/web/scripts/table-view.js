// The view of one table: its chain, the controls above it, and the record beside it.

import { chainOf } from "./chain.js";
import { showDetails, showUnknown } from "./details.js";
import { byId, setChildren } from "./dom.js";
import { Drawing } from "./drawing.js";
import { objectNamed, objects } from "./model.js";
import { counted, figure } from "./parts.js";
import { adjustRoute, openRoute } from "./route.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PAN_PIXELS = 120;
const DEPTHS = [1, 2, 3, 4, 5, 7, 10, 15, 20];

const viewport = new Viewport();
let drawing;

export function setUpTableView() {
  for (const name of ["direction", "depth"]) {
    byId(`chain-${name}`).addEventListener("change", ({ target }) => adjustRoute({ [name]: target.value }));
  }
  byId("copy-link").addEventListener("click", copyLink);
  const onTable = (type, act) =>
    byId("canvas").addEventListener(type, (event) => {
      const table = objects[event.target.closest(".table")?.dataset.number];
      if (table) act(table, event);
    });
  onTable("click", inspect);
  onTable("dblclick", (table) => openRoute({ table: table.name }));
  onTable("keydown", walkChain);
  onTable("keyup", (table, { key }) => key === "Tab" && viewport.reveal(drawing.layout.places.get(table)));
  byId("table-view").addEventListener("keydown", zoomByKey);
}

export function showTable(route) {
  const table = objectNamed(route.table);
  byId("table-view").classList.toggle("without-chain", !table?.wave);
  byId("chain-title").textContent = table?.name ?? route.table;
  byId("chain-totals").textContent = "";
  byId("copy-link").textContent = "Copy link";
  if (!table) showUnknown(route.table);
  else if (!table.wave) showDetails(table, true);
  else
    showChain(
      table,
      route.direction ?? "",
      route.depth === "all" ? Infinity : Math.max(0, Number.parseInt(route.depth)),
    );
}

function showChain(table, direction, depth) {
  const chain = chainOf(table, direction, depth);
  byId("chain-totals").textContent =
    `${figure(chain.upstreamCount)} upstream, ${figure(chain.downstreamCount)} downstream`;
  byId("chain-direction").value = direction;
  const depths = [...new Set([...DEPTHS, chain.depth])].filter((each) => each < chain.wholeDepth);
  const options = depths
    .sort((one, other) => one - other)
    .map((each) => new Option(`Within ${counted(each, "link")}`, each));
  setChildren(byId("chain-depth"), new Option("Whole chain", "all"), options);
  byId("chain-depth").value = chain.depth < chain.wholeDepth ? chain.depth : "all";
  byId("chain-cut").hidden = chain.tables.size === chain.whole.size;
  byId("chain-cut").textContent =
    `Drawn: the nearest ${figure(chain.tables.size)} of ${counted(chain.whole.size, "table")}` +
    (chain.tables.size < chain.wantedCount ? ", all that one drawing holds." : ". “Whole chain” draws more.") +
    " A + marks where the chain goes on.";
  drawing = new Drawing(table, chain);
  inspect(table);
  viewport.open(drawing.layout, drawing.layout.places.get(table));
}

function inspect(table) {
  drawing.inspect(table);
  showDetails(table, table === drawing.chosen);
}

function walkChain(table, event) {
  const { key } = event;
  if (key === "Enter") openRoute({ table: table.name });
  if (!(key in ARROWS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (event.shiftKey) return viewport.pan(...ARROWS[key].map((sign) => sign * PAN_PIXELS));
  const next = drawing.neighbour(table, key) ?? table;
  inspect(next);
  viewport.reveal(drawing.layout.places.get(next));
  drawing.elements.get(next).focus({ preventScroll: true });
}

function zoomByKey({ key, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey || !byId("stage").offsetParent) return;
  if (key === "+" || key === "=") viewport.zoom(ZOOM_STEP);
  if (key === "-") viewport.zoom(1 / ZOOM_STEP);
  if (key === "0") viewport.fit();
}

async function copyLink({ target }) {
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Copy it from the address bar";
  }
}
