// Which tables and links a table's chain has.

// Past these a drawing is slow to make and says nothing more.
const MOST_TABLES = 1500;
const MOST_LINKS = 5000;
// In a drawing of more than the first, a table's own neighbours lie screens apart, so it opens with the second.
const LARGE_CHAIN = 400;
const OPENING_TABLES = 100;

/** A map from the table, and each one that it leads to along "sources" or "targets", to its distance in links. */
export function reach(table, along, within = () => true) {
  const distances = new Map([[table, 0]]);
  for (const [each, distance] of distances) {
    for (const next of each[along]) if (!distances.has(next) && within(next)) distances.set(next, distance + 1);
  }
  return distances;
}

/**
 * The counts are those of the whole chain; `tables` is what the direction, the depth and the limits leave of it.
 * With no depth given, one is chosen.
 */
export function chainOf(table, direction, givenDepth) {
  const upstream = reach(table, "sources");
  const downstream = reach(table, "targets");
  const sides = { upstream: [...upstream], downstream: [...downstream] };
  const nearestFirst = (Object.hasOwn(sides, direction) ? sides[direction] : Object.values(sides).flat()).sort(
    ([, one], [, other]) => one - other,
  );
  const whole = new Set(nearestFirst.map(([each]) => each));
  const depth = givenDepth || (whole.size > LARGE_CHAIN ? Math.max(1, nearestFirst[OPENING_TABLES][1] - 1) : Infinity);
  const wanted = new Set(nearestFirst.filter(([, distance]) => distance <= depth).map(([each]) => each));
  return {
    upstreamCount: upstream.size - 1,
    downstreamCount: downstream.size - 1,
    depth,
    wholeDepth: nearestFirst.at(-1)[1],
    wantedCount: wanted.size,
    whole,
    tables: withinLimits(wanted),
  };
}

function withinLimits(wanted) {
  const tables = new Set();
  let links = 0;
  for (const table of wanted) {
    links += [...table.sources, ...table.targets].filter((other) => tables.has(other)).length;
    if (tables.size === MOST_TABLES || links > MOST_LINKS) break;
    tables.add(table);
  }
  return tables;
}
