// An object's record, beside its chain.

import { byId, html, setChildren } from "./dom.js";
import { board, isUnfinished } from "./model.js";
import { badge, claimAge, counted, figure, shortlistLine, stateOf } from "./parts.js";
import { tableLink } from "./route.js";

const MOST_NEIGHBOURS = 200;
const SIGNED_NOTE = /^(\d{4}-\d\d-\d\d) ([^:\n]{1,60}): (.+)$/s;

export function showDetails(object, isChosen) {
  const header = html(
    "header",
    {},
    html("h2", {}, object.name),
    object.description && html("p", { class: "quiet" }, object.description),
    badge(object),
    !isChosen && html("a", { class: "button", href: tableLink(object) }, "Draw its chain"),
  );
  const facts = [...factsOf(object), ...object.fields].filter(([, value]) => value);
  setChildren(
    byId("details"),
    header,
    object.problem && html("p", { class: "problem" }, object.problem),
    facts.length &&
      html(
        "dl",
        {},
        facts.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
      ),
    notesSection(object.notes),
    neighboursSection("Loaded from", object.sources),
    neighboursSection("Loads", object.targets),
  ).scrollTop = 0;
}

export function showUnknown(name) {
  const advice = "It may have been renamed, or the link may be for another board. Try the search.";
  setChildren(
    byId("details"),
    html("header", {}, html("h2", {}, `No object “${name}” on this board`), html("p", {}, advice)),
  );
}

function factsOf(object) {
  const { owner, claimedAt, wave, holdsUp } = object;
  const unfinishedSources = object.sources.filter(isUnfinished).length;
  return [
    ["Owner", owner],
    [
      "Claimed",
      claimedAt && claimedAt.replace(/^([\d-]{10})T.*/, "$1") + (claimAge(object) && ` (${claimAge(object)} ago)`),
    ],
    ["Wave", wave ? figure(wave) : board.hasLineage && "none: it is not in the lineage"],
    ["Sources", unfinishedSources && `${figure(unfinishedSources)} of ${figure(object.sources.length)} not done`],
    ["Holds up", holdsUp && counted(holdsUp, "unfinished table")],
    ["Self-loop", object.loadsItself && "it also loads from itself ↻"],
    ["Scope", object.isExcused && "not work, so it blocks nothing"],
  ];
}

function notesSection(notes) {
  const lines = notes.toReversed().map((note) => {
    const [, date, author, text = note] = SIGNED_NOTE.exec(note) ?? [];
    return html("li", {}, date && html("p", { class: "quiet" }, `${date} ${author}`), html("p", {}, text));
  });
  return html(
    "section",
    { "aria-label": "Notes" },
    html("h3", {}, notes.length > 1 ? "Notes, newest first" : "Notes"),
    notes.length ? html("ul", { class: "notes" }, lines) : html("p", { class: "empty" }, "None yet."),
  );
}

function neighboursSection(title, tables) {
  const unfinishedFirst = tables.toSorted((one, other) => isUnfinished(other) - isUnfinished(one));
  const lines = unfinishedFirst.slice(0, MOST_NEIGHBOURS).map((table) => shortlistLine(table, stateOf(table)));
  return (
    tables.length &&
    html(
      "section",
      { "aria-label": title },
      html("h3", {}, `${title} ${counted(tables.length, "table")}`),
      html("ul", { class: "shortlist" }, lines),
      tables.length > lines.length && html("p", { class: "quiet" }, `and ${figure(tables.length - lines.length)} more`),
    )
  );
}
