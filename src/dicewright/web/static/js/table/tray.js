// The dice on the table: the roll in progress with its choices, or else the latest roll.

import { diceRow } from "../lib/dice.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { game } from "./game.js";
import { tallyLabel, terms } from "./odds.js";
import { forget, isGm, me, table } from "./session.js";

export const toneOf = (roll) => (roll.good ? "good" : roll.good === false ? "bad" : "warn");

/** Dice with the marks and words of this table's ruleset. */
export function markedDice(dice, options) {
  const { success_tally: tally, tallies: labels } = table.view.ruleset;
  return diceRow(dice, { ...options, tally, labels });
}

/** Open rolls that this person decides come first; with none, the last roll that anyone made. */
export function trays({ quiet = false } = {}) {
  const open = Object.entries({ ...table.view.foes, ...table.view.characters }).filter(([name, { roll }]) => roll && (isGm() || name === me()));
  for (const name of Object.keys(table.view.characters)) {
    if (!table.view.characters[name].roll) forget(`advice ${name}`);
  }
  if (open.length) return open.map(([name, { roll }]) => game().openRoll(name, roll));
  const last = table.log.findLast((entry) => (entry.roll || entry.kind === "roll") && !entry.undone);
  if (!last) return !quiet && h("section.felt.tray.scored.empty", { key: "empty", "aria-label": "Dice" }, icon("die"), "The dice land here.");
  const together = table.log.filter((entry) => entry.move === last.move);
  // Of each roller, the last step only; but both an attack and its damage.
  const shown = together.filter(
    (entry) => entry.roll && (entry.kind === "roll" || entry === together.findLast(({ roll, name }) => roll && name === entry.name)),
  );
  const after = together.filter((entry) => !entry.roll && (entry.kind === "roll" || entry.seq > shown[0]?.seq));
  const said = after.map(({ text }) => text).join(" ");
  // A fixed result has no dice.
  if (!shown.length) return h("section.felt.tray.scored.fixed", { key: "fixed", "aria-label": "Result", tabindex: -1 }, said);
  return shown.map((entry, index) =>
    frame(entry.name, entry.roll, { secret: entry.secret, key: index ? entry.seq : undefined, move: entry.move }, [
      verdict(entry.roll, Boolean(entry.kind !== "roll" && table.view.characters[entry.name]?.roll)),
      entry === shown.at(-1) && said && h("p.after", said),
    ]),
  );
}

/** The number of the move that threw these dice, so that they tumble once and not at each step. */
function throwOf(name, roll, move = Infinity) {
  const first = (dice) => dice.map((die) => die.faces[0]).join();
  const steps = table.log.filter((entry) => entry.roll && entry.name === name && entry.move <= move);
  const before = steps.findLastIndex((entry) => entry.kind === "roll" && entry.move < move);
  return `${steps[before + 1]?.move} ${first(roll.dice)}`;
}

export function frame(name, roll, { choice, secret, key, move }, below) {
  return h(
    "section.felt.tray",
    { key: key ?? `tray ${name}`, class: !choice && "scored", "aria-label": `${name}'s dice`, tabindex: -1 },
    h(
      "header",
      h("h2", name),
      h("span.grow", { title: roll.title }, roll.title),
      h("span.against", terms(roll.parameters, { brief: true })),
      secret && h("span.row", icon("hidden"), "Secret"),
    ),
    h(".throw", { key: throwOf(name, roll, move) }, markedDice(roll.dice, { choice })),
    below,
  );
}

export function verdict(roll, open) {
  const tallies = Object.entries(roll.tallies)
    .filter(([tally, count], index) => (count || index < 2) && roll.label !== `${tallyLabel(tally)} ${count}`)
    .map(([tally, count]) => h("span", tallyLabel(tally), " ", h("b", String(count))));
  return h(
    ".verdict",
    { key: "verdict" },
    roll.label && h("strong", { class: !open && toneOf(roll) }, open && h("span.so-far", "So far: "), roll.label),
    game().remark?.(roll),
    h("span.tallies", tallies),
  );
}
