// Small pieces that several views show.

import { html, svg } from "./dom.js";
import { tableLink } from "./route.js";

const SHADES = 3;

export const figure = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const claimAge = ({ claimDays }) =>
  claimDays === undefined ? "" : claimDays ? counted(claimDays, "day") : "< 1 day";

export const toneOf = (status) => `tone ${status.category} shade-${status.shade % SHADES}`;
export const stateOf = (object) =>
  [object.status.name, object.isReady && "ready", object.owner].filter(Boolean).join(" · ");

export const iconNameOf = (object) => (object.isReady ? "ready" : object.status.category);
export const icon = (name) => svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));

export function badge({ status, isReady }) {
  return html(
    "span",
    { class: `badge ${toneOf(status)}`, title: status.meaning },
    icon(status.category),
    html("span", { class: "clipped" }, status.name),
    isReady && html("span", { class: "ready-mark" }, "ready"),
  );
}

/** A line of a short list, which leads to the object's chain. */
export function shortlistLine(object, remark, measure) {
  return html(
    "li",
    {},
    html(
      "a",
      { class: toneOf(object.status), href: tableLink(object), title: `${object.name}\n${remark}` },
      icon(iconNameOf(object)),
      html("span", { class: "name clipped" }, object.name),
      html("span", { class: "quiet clipped" }, remark),
      measure && html("span", { class: "number" }, measure),
    ),
  );
}
