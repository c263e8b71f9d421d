// Small things that both the GM's page and a player's show.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { card, iconButton } from "../lib/ui.js";
import { game } from "./game.js";
import { formButton, openMove } from "./moves.js";
import { send } from "./send.js";
import { isGm, table } from "./session.js";

const MOST_PIPS = 12;
const SEATS = { here: "Connected", away: "Not connected", free: "No player" };

/** A count out of a size, as filled and empty shapes. Each `kind` has a shape of its own. */
export function meter(label, filled, size, kind = "track") {
  const count = Math.max(size, filled);
  const pip = (_, index) => h("span.pip", { class: [index < filled && "on", index >= size && "over"] });
  return h(
    ".meter",
    { class: kind, role: "img", "aria-label": `${label}: ${filled} of ${size}` },
    h("span.label", label),
    h("span.pips", count > MOST_PIPS ? h("b", `${filled} / ${size}`) : Array.from({ length: count }, pip)),
  );
}

export function figure(label, value) {
  return h(".meter", { role: "img", "aria-label": `${label}: ${value}` }, h("span.label", label), h("b.figure", String(value)));
}

export function presence(name) {
  const seat = table.seats[name];
  return h("span.presence", { class: seat, role: "img", "aria-label": SEATS[seat], title: SEATS[seat] });
}

export function member(name, tags, ...body) {
  const seated = name in table.seats;
  return h(
    "article.member",
    { key: name, "aria-label": name },
    h(".row", seated && presence(name), h("h3", name), tags),
    body,
  );
}

function dial({ segments, filled }) {
  const point = (index) => {
    const angle = (2 * Math.PI * index) / segments;
    return `${20 + 18 * Math.sin(angle)} ${20 - 18 * Math.cos(angle)}`;
  };
  const slice = (_, index) =>
    segments === 1
      ? h("circle", { class: filled && "on", cx: 20, cy: 20, r: 18 })
      : h("path", { class: index < filled && "on", d: `M20 20L${point(index)}A18 18 0 0 1 ${point(index + 1)}Z` });
  return h("svg.dial", { viewBox: "0 0 40 40", "aria-hidden": true }, Array.from({ length: segments }, slice));
}

function timerRow([name, timer]) {
  const tick = (by) => () => send({ command: "tick", timer: name, by }, { again: true });
  const full = timer.filled === timer.segments;
  return h(
    "li.row.timer",
    { key: name },
    dial(timer),
    h(
      ".grow",
      h("b", name),
      h("p.small.muted", `${timer.filled} of ${timer.segments}`, full && " · full", timer.hidden && " · hidden", timer.campaign && " · campaign"),
    ),
    isGm() &&
      h(
        ".tools",
        timer.hidden && iconButton("hidden", `Reveal ${name}`, () => openMove("reveal", { timer: name }, { title: `Reveal ${name}` })),
        timer.filled > 0 && iconButton("minus", `Clear a segment of ${name}`, tick(-1), { key: "less" }),
        (full || !timer.filled) && iconButton("close", `Drop ${name}`, () => send({ command: "drop-timer", timer: name }), { key: "drop" }),
        iconButton("plus", `Tick ${name}`, tick(1), { key: "more", disabled: full }),
      ),
  );
}

export function timersCard() {
  const timers = Object.entries(table.view.timers);
  if (!timers.length && !isGm()) return null;
  const add = formButton([icon("plus"), "Timer"], "timer", {}, { props: { class: "quiet" } });
  return card(
    "Timers",
    { tools: isGm() && add },
    timers.length ? h("ul.plain.stack.tight", timers.map(timerRow)) : h("p.muted.small", "None is running."),
  );
}

// Every table has a control of its own for these.
const PROMPTED = /^(A roll is in progress|Called to roll)/;

/** What bears on a character's next roll. */
export function effectTags(name) {
  const prompted = (text) => PROMPTED.test(text) || game().prompted?.test(text);
  const effects = table.view.characters[name].effects.filter((text) => !prompted(text));
  return effects.length > 0 && h(".row.chips", { key: "effects" }, effects.map((text) => h("span.tag.warn", text)));
}

export function sceneLine() {
  const { session, scene, scene_title: title, downtime } = table.view;
  return `Session ${session} · ${downtime ? "Downtime" : `Scene ${scene}${title ? `: ${title}` : ""}`}`;
}
