// The snapshot that the page carries, linked up for the views.

export const board = JSON.parse(document.getElementById("data").textContent);

export const objects = board.objects.map((given, number) => ({
  owner: "",
  description: "",
  holdsUp: 0,
  fields: [],
  notes: [],
  ...given,
  number,
  status: board.statuses[given.status],
  loadsItself: given.sources?.includes(number),
  sources: [],
  targets: [],
}));

for (const object of objects) {
  for (const number of board.objects[object.number].sources ?? []) {
    if (number === object.number) continue;
    object.sources.push(objects[number]);
    objects[number].targets.push(object);
  }
}

/** What progress is measured on. */
export const work = objects.filter((object) => !object.isExcused);

export const isDone = (object) => object.status.category === "done";
export const isUnfinished = (object) => !object.isExcused && !isDone(object);

/** The groups that have a card on the overview and a place in the list's filter. `sort` is a column of the list. */
export const kinds = {
  ready: { title: "Ready to take", has: (object) => object.isReady, sort: "-holds", needsLineage: true },
  holding: { title: "Holding up the most", has: (object) => object.holdsUp > 0, sort: "-holds", needsLineage: true },
  blocked: { title: "Blocked", has: (object) => object.status.category === "blocked", sort: "" },
  old: { title: "Old claims", has: (object) => object.claimDays >= board.oldClaimDays, sort: "-claim" },
};

/** Text as a search sees it. Russian is written with and without the dots of ё. */
export function searchable(text) {
  return text.normalize("NFC").toLowerCase().replaceAll("ё", "е").replace(/\s+/g, " ").trim();
}

export function objectNamed(name) {
  const wanted = searchable(name);
  return objects.find((object) => object.name === name) ?? objects.find((object) => searchable(object.name) === wanted);
}

/** A test of whether an object has every word of the query. */
export function matcher(query) {
  const words = searchable(query).split(" ").filter(Boolean);
  return (object) => words.every((word) => wordsOf(object).includes(word));
}

function wordsOf(object) {
  const { name, description, status, owner, fields, notes } = object;
  object.words ??= searchable(
    [name, description, status.name, owner, ...fields.map(([, value]) => value), ...notes].join(" "),
  );
  return object.words;
}

/** A map from each key to the items that have it. */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** [status, count] for each status that some of these objects have, done first. */
export function byStatus(some) {
  const groups = grouped(some, (object) => object.status);
  return board.statuses.filter((status) => groups.has(status)).map((status) => [status, groups.get(status).length]);
}
