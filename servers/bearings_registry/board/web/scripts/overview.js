// Progress by status, owner and wave, and the short lists of what needs attention.

import { byId, html, setChildren } from "./dom.js";
import { board, byStatus, grouped, isDone, kinds, objects, work } from "./model.js";
import { claimAge, counted, figure, shortlistLine, stateOf, toneOf } from "./parts.js";
import { linkTo } from "./route.js";

const SHORTLIST_LINES = 6;

export function drawOverview() {
  const shortlists = board.hasLineage
    ? [readyCard(), holdingCard(), oldClaimsCard()]
    : [blockedCard(), oldClaimsCard()];
  setChildren(
    byId("overview"),
    progressCard(),
    html("div", { class: "cards" }, ownersCard(), board.hasLineage && wavesCard()),
    html("div", { class: "cards" }, shortlists),
  );
}

function progressCard() {
  const done = work.filter(isDone).length;
  // Rounded down: 100% must mean that nothing is left.
  const percent = Math.floor((100 * done) / (work.length || 1));
  const legend = byStatus(work).map(([status, count]) =>
    html(
      "li",
      {},
      html(
        "a",
        { href: linkTo({ status: status.name }), title: status.meaning },
        html("span", { class: `swatch ${toneOf(status)}` }),
        html("b", {}, figure(count)),
        " ",
        html("span", { class: "clipped" }, status.name),
      ),
    ),
  );
  return html(
    "section",
    { class: "card progress", "aria-label": "Progress" },
    html(
      "div",
      {},
      html("p", { class: "share" }, done && !percent ? "<1%" : `${percent}%`),
      html("p", { class: "quiet" }, `${figure(done)} of ${counted(work.length, "object")} done`),
    ),
    html("div", {}, statusBar(work), html("ul", { class: "legend" }, legend), html("p", { class: "aside" }, asides())),
  );
}

function asides() {
  const excused = objects.length - work.length;
  const outside = board.hasLineage ? objects.filter((object) => !object.wave).length : 0;
  return [
    excused && `Not counted: ${counted(excused, "table")} left out by scope or roots. `,
    outside && `Counted, though not in the lineage: ${counted(outside, "record")}. `,
    !board.hasLineage && "No lineage is set. With it, the board also shows chains and what is ready.",
  ];
}

const breakdown = (some) =>
  byStatus(some)
    .map(([status, count]) => `${figure(count)} ${status.name}`)
    .join(", ");

function statusBar(some, size = {}) {
  const segments = byStatus(some).map(([status, count]) => {
    const segment = html("span", { class: toneOf(status) });
    segment.style.flexGrow = count;
    return segment;
  });
  const bar = html("div", { class: "bar", role: "img", "aria-label": breakdown(some) }, segments);
  Object.assign(bar.style, size);
  return bar;
}

function ownersCard() {
  const owned = work.filter((object) => object.owner);
  const owners = [...grouped(owned, (object) => object.owner)].sort(([, one], [, other]) => other.length - one.length);
  const lines = owners.map(([owner, theirs]) =>
    html(
      "li",
      {},
      html(
        "a",
        { href: linkTo({ owner }), title: `${owner}: ${breakdown(theirs)}` },
        html("span", { class: "name clipped" }, owner),
        statusBar(theirs, { width: `${(100 * theirs.length) / owners[0][1].length}%` }),
        html(
          "span",
          { class: "number quiet" },
          `${figure(theirs.filter(isDone).length)} of ${figure(theirs.length)} done`,
        ),
      ),
    ),
  );
  return card(
    ["By owner", `${counted(owners.length, "owner")}; ${counted(work.length - owned.length, "object")} with none`],
    owners.length
      ? html("ul", { class: "owners" }, lines)
      : html("p", { class: "empty" }, "Nobody has claimed anything yet."),
  );
}

function wavesCard() {
  const waves = [
    ...grouped(
      work.filter((object) => object.wave),
      (object) => object.wave,
    ),
  ];
  const largest = waves.reduce((most, [, tables]) => Math.max(most, tables.length), 0);
  const columns = waves.map(([wave, tables]) =>
    html(
      "a",
      // One tab stop for each of a hundred waves would bury the rest of the page. The list sorts by wave too.
      { href: linkTo({ wave }), title: `Wave ${wave}: ${breakdown(tables)}`, tabindex: -1 },
      statusBar(tables, { height: `${(100 * tables.length) / largest}%` }),
      String(wave),
    ),
  );
  return card(["By wave", "each wave loads from earlier ones"], html("div", { class: "waves" }, columns));
}

function card([title, remark], content) {
  const header = html("header", {}, html("h2", {}, title), html("span", { class: "quiet" }, remark));
  return html("section", { class: "card", "aria-label": title }, header, content);
}

function readyCard() {
  return shortlistCard("ready", {
    hint: "Open, unowned, all sources done",
    measure: "tables waiting",
    empty: "Nothing is ready.",
    rank: (object) => object.holdsUp,
    line: (object) =>
      shortlistLine(object, object.wave ? object.description : "not in the lineage", figure(object.holdsUp)),
  });
}

function holdingCard() {
  return shortlistCard("holding", {
    hint: "Unfinished, with work downstream",
    measure: "tables waiting",
    empty: "Nothing is waiting for anything.",
    rank: (object) => object.holdsUp,
    line: (object) => shortlistLine(object, stateOf(object), figure(object.holdsUp)),
  });
}

function blockedCard() {
  return shortlistCard("blocked", {
    hint: "With the last note",
    empty: "Nothing is blocked.",
    rank: () => 0,
    line: (object) => shortlistLine(object, object.notes.at(-1) ?? stateOf(object)),
  });
}

function oldClaimsCard() {
  const undated = objects.filter((object) => object.owner && !isDone(object) && object.claimDays === undefined).length;
  return shortlistCard("old", {
    hint: `Held for ${board.oldClaimDays} days or more${undated ? `; no date on ${counted(undated, "other claim")}` : ""}`,
    empty: "No claim is that old.",
    rank: (object) => object.claimDays,
    line: (object) => shortlistLine(object, stateOf(object), claimAge(object)),
  });
}

function shortlistCard(only, { hint, measure, empty, rank, line }) {
  const { title, has } = kinds[only];
  const all = objects.filter(has).sort((one, other) => rank(other) - rank(one));
  return html(
    "section",
    { class: "card", "aria-label": title },
    html(
      "header",
      {},
      html("h2", {}, title),
      html("span", { class: "count" }, figure(all.length)),
      html("p", { class: "hint" }, hint, all.length && measure && html("span", { class: "number" }, measure)),
    ),
    html("ol", { class: "shortlist" }, all.slice(0, SHORTLIST_LINES).map(line)),
    !all.length && html("p", { class: "empty" }, empty),
    all.length > SHORTLIST_LINES &&
      html("a", { class: "see-all", href: linkTo({ only }) }, `See all ${figure(all.length)}`),
  );
}
