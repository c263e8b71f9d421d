// The server's answers, laid out. Every figure arrives worked out and rounded.

import { h } from "../lib/dom.js";
import { card, words } from "../lib/ui.js";
import { meters, plot, table } from "./chart.js";

const [TWO_ACROSS, GAP, PADDING] = [860, 12, 30]; // In pixels.
const TONES = { serious: "bad", notable: "warn" };

const notes = (all) => all.length > 0 && h("p.muted.small", all.join(" "));

const isList = ({ chart }) => chart.series.length === 1 && ["Outcome", "Condition"].includes(chart.x_label);

const grid = (each) => [table(each.title, each.head, each.rows), each.note && h("p.muted.small", each.note)];

function panel(one, whole, room) {
  if (isList(one)) return card(one.title, { class: "whole" }, meters(one.tables[0], one.chart));
  const props = { key: one.chart.x_label.split(" (")[0] + one.title, class: whole && "whole" };
  return card(one.chart.title, props, plot(one.chart, (whole ? room : (room - GAP) / 2) - PADDING), one.tables.map(grid));
}

export function oddsAnswer({ title, assumptions, panels, policies, crossings, changes, notes: remarks }, room) {
  const charts = panels.filter((one) => !isList(one));
  // With an odd number of charts, the first takes a whole row.
  const whole = (one) => room < TWO_ACROSS || (charts.length % 2 === 1 && one === charts[0]);
  const warnings = assumptions.filter((one) => one.includes("Warning: "));
  const assumed = assumptions.filter((one) => !warnings.includes(one));
  return [
    (title || assumed.length > 0) && h("p.muted.small", [title && `${title}.`, ...assumed].join(" ")),
    warnings.map((warning) => h("p.notice.warn.small", warning)),
    h(".grid", panels.map((one) => panel(one, whole(one), room))),
    policies.map((each) => card(each.title, table(each.title, each.head, each.rows, { figures: false }), each.note && h("p.muted.small", each.note))),
    crossings.length > 0 &&
      card(
        "Where the curves cross",
        h("ul", crossings.map(({ measure, message }) => h("li", h("strong", `${measure}: `), message))),
      ),
    changes && card("What changed", table("Changes", changes.head, changes.rows, { figures: false })),
    notes(remarks),
  ];
}

/** On a phone the answer is below the controls, so its gist stays in sight while they move. */
export function glance({ panels: [first] }, show) {
  const [table] = first?.tables ?? [];
  const means = table?.head[1] === "Mean";
  const rows = first && (means || isList(first)) ? table.rows.slice(0, 5) : [];
  const figure = ([name, shown]) => h("div", h("b", shown.split(" ")[0]), h("small", means ? `Mean, ${name}` : name));
  return h("button.glance", { onclick: show, "aria-label": "See the answer" }, rows.length ? rows.map(figure) : "See the charts");
}

export function checkAnswer({ summary, findings, notes: remarks }) {
  const finding = ({ severity, kind, message }) =>
    h("li.notice", { class: TONES[severity] }, h("span.label", `${severity}: ${words(kind)}`), h("p", message));
  return card("Findings", h("p.muted", summary), h("ul.plain.stack.tight", findings.map(finding)), notes(remarks));
}
