// A roll before it is thrown: where its dice come from, and what may come of them.

import { byGroup, diceText } from "../lib/dice.js";
import { h } from "../lib/dom.js";
import { percent, toNumber, words } from "../lib/ui.js";
import { game } from "./game.js";
import { asked, table } from "./session.js";

export const tallyLabel = (tally) => table.view.ruleset.tallies[tally] ?? words(tally);

export const previewOf = (slot, command) => asked(slot, "/preview?advice=false", command);

/** The parameters that a table would say aloud: "DV 2 · Controlled". */
export const terms = (parameters, details) => (game().spoken?.(parameters, details) ?? []).filter(Boolean).join(" · ");

const itemised = (items) =>
  items.map(({ label, value }, index) => [index > 0 && " · ", label, " ", h("b", /\d/.test(value) ? value : words(value))]);

function goal({ odds }) {
  if (odds.some(({ outcome }) => outcome === "win")) return "to win";
  return game().goal ?? "for a good outcome";
}

/** Each outcome's share of the bar has a pattern of its own, and is named below it. */
function bar(odds) {
  const looks = (outcome, index) => {
    const rank = odds.slice(0, index).filter((other) => other.good === outcome.good).length;
    return [outcome.good ? "good" : outcome.good === false ? "bad" : "warn", `shade-${rank % 3}`];
  };
  const share = (outcome, index) =>
    h("span.share", { class: looks(outcome, index), style: { "flex-grow": toNumber(outcome.chance) } });
  const entry = (outcome, index) =>
    h("li", h("span.share", { class: looks(outcome, index) }), outcome.label, " ", h("b", outcome.percent));
  return [h(".bar", { "aria-hidden": true }, odds.map(share)), h("ul.plain.legend", odds.map(entry))];
}

/** All the dice that a preview would throw, in a word or two. */
export function poolOf({ dice, pool }) {
  return byGroup(dice).length > 1 ? `${dice.length} dice` : diceText(dice) || pool;
}

/** A preview that failed has no panel: its form says why. */
export function oddsPanel({ data, error, stale }, aim) {
  if (error) return null;
  if (!data) return h("p.muted.small.odds", "Working out the odds…");
  const means = Object.entries(data.means).map(([tally, mean]) => `${tallyLabel(tally)} ${toNumber(mean).toFixed(1)}`);
  return h(
    ".odds",
    { class: stale && "stale", role: "group", "aria-label": "Odds", "aria-busy": stale },
    h(
      ".headline",
      h("strong.pool", poolOf(data) ?? (data.title.startsWith("rolls") ? "Odds" : data.title)),
      h("span.grow.muted.small", terms(data.parameters, { effect: data.effect })),
      data.hit !== null && h("span.chance", h("strong", percent(data.hit)), " ", aim ?? goal(data)),
    ),
    byGroup(data.dice).length > 1 && h("p.items", diceText(data.dice)),
    h("p.items", itemised(data.items)),
    data.steps.length > 1 && h("p.items", `${game().stepped}: `, itemised(data.steps)),
    data.odds.length ? bar(data.odds) : means.length > 0 && h("p.small", `On average: ${means.join(", ")}`),
    data.notes.map((note) => h("p.small.muted", note)),
    data.refusals.map((refusal) => h("p.notice.warn.small", refusal)),
  );
}
