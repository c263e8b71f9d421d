// The server's answers, laid out. Every figure arrives worked out and rounded.

import { h } from "../lib/dom.js";
import { card, words } from "../lib/ui.js";
import { meters, plot, table } from "./chart.js";

const TONES = { serious: "bad", notable: "warn" };

const notes = (all) => all.length > 0 && h("p.muted.small", all.join(" "));

export function oddsAnswer({ title, charts }, view) {
  const tally = ({ label, mean, exactly, at_least }) => {
    const rows = exactly.x.map((value, i) => [value, exactly.series[0].shown[i], at_least.series[0].shown[i]]);
    return card(
      label,
      { tools: h("span.tag", `Mean ${mean}`) },
      plot(view === "at-least" ? at_least : exactly),
      table(`${label}, as a table`, [label, "Exactly", "At least"], rows),
    );
  };
  return [
    h("p.muted", title),
    charts.chances.map((chart) => card(chart.title, meters(chart))),
    h(".grid", charts.tallies.map(tally)),
  ];
}

/** On a phone the answer is below the controls, so its gist stays in sight while they move. */
export function glance({ charts: { chances, tallies } }) {
  const figures = chances.length
    ? chances.flatMap(({ x, series }) => x.map((name, i) => [name, series[0].shown[i]]))
    : tallies.map(({ label, mean }) => [`Mean ${label}`, mean]);
  return h(".glance", { "aria-hidden": true }, figures.map(([name, shown]) => h("div", h("b", shown), h("small", name))));
}

export function compareAnswer({ variants, views, crossings, changes, notes: remarks }) {
  const curve = ({ chart, table: { title, head, rows } }) =>
    card(title, plot(chart), table(`${title}, as a table`, head, rows));
  const changed = changes.map(({ rule, base, variant }) => [rule, base ?? "(none)", variant ?? "(none)"]);
  const head = ["Rule", ...variants.map(({ label }) => label)];
  return [
    changed.length > 0 && card("What changed", table("Changes", head, changed, { figures: false })),
    h(".grid", views.map(curve)),
    crossings.length > 0 &&
      card(
        "Where the curves cross",
        h("ul", crossings.map(({ measure, message }) => h("li", h("strong", `${measure}: `), message))),
      ),
    notes(remarks),
  ];
}

export function checkAnswer({ summary, findings, notes: remarks }) {
  const finding = ({ severity, kind, message }) =>
    h("li.notice", { class: TONES[severity] }, h("span.label", `${severity}: ${words(kind)}`), h("p", message));
  return card("Findings", h("p.muted", summary), h("ul.plain.stack.tight", findings.map(finding)), notes(remarks));
}
