// Small pieces that several views show.

import { html, svg } from "./dom.js";
import { byStatus } from "./model.js";
import { tableLink } from "./route.js";

const SHADES = 3;
const SIGNED_NOTE = /^(\d{4}-\d\d-\d\d [^:\n]{1,60}): (.+)$/s;

export const figure = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const claimAge = ({ claimDays }) =>
  claimDays === undefined ? "" : claimDays ? counted(claimDays, "day") : "< 1 day";

/** A note that a tool wrote starts with its date and its author. */
export function noteParts(note) {
  const [, signature, text = note] = SIGNED_NOTE.exec(note) ?? [];
  return { signature, text };
}

const lookOf = ({ category, isMigrated }) => (category === "done" && !isMigrated ? "skipped" : category);
export const toneOf = (status) => `tone ${lookOf(status)} shade-${status.shade % SHADES}`;
export const stateOf = (object) =>
  [object.status.name, object.isReady && "ready", object.owner].filter(Boolean).join(" · ");

export const iconNameOf = (object) => (object.isReady ? "ready" : lookOf(object.status));
export const icon = (name) => svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));

export function badge({ status, isReady, isExcused, isVerified, standing }, label = status.name) {
  return html(
    "span",
    { class: `badge ${toneOf(status)}`, title: status.meaning },
    icon(lookOf(status)),
    html("span", {}, label),
    isReady && html("span", { class: "tag ready" }, "ready"),
    standing && html("span", { class: isVerified ? "tag verified" : "tag" }, standing),
    isExcused && status.category !== "excused" && html("span", { class: "tag" }, "not counted"),
  );
}

/** A line of a short list. `more` stands under it, whole. */
export function shortlistLine(object, { remark = stateOf(object), measure, more, href = tableLink(object) } = {}) {
  return html(
    "li",
    {},
    html(
      "a",
      { class: toneOf(object.status), href, title: `${object.name}\n${remark}` },
      icon(iconNameOf(object)),
      html("span", { class: "name" }, object.name),
      html("span", { class: "quiet clipped" }, remark),
      measure && html("span", { class: "number" }, measure),
      more && html("span", { class: "reason" }, more),
    ),
  );
}

export const breakdown = (some) =>
  byStatus(some)
    .map(([status, count]) => `${figure(count)} ${status.name}`)
    .join(", ");

export function statusBar(some, size = {}) {
  const segments = byStatus(some).map(([status, count]) => {
    const segment = html("span", { class: toneOf(status) });
    segment.style.flexGrow = count;
    return segment;
  });
  const bar = html("div", { class: "bar", role: "img", "aria-label": breakdown(some) }, segments);
  Object.assign(bar.style, size);
  return bar;
}
