// The dice on the table: the roll in progress with its choices, or else the latest roll.

import { diceRow } from "../lib/dice.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { percent, words } from "../lib/ui.js";
import { askFaces, diceOf } from "./faces.js";
import { terms } from "./odds.js";
import { send, sending } from "./send.js";
import { asked, forget, isGm, me, redraw, table } from "./session.js";

const BENEFITS = { boon: "A Boon", position: "Better Position", flourish: "A flourish", "big-effect": "One big effect" };
const picked = new Map();
// For each roller, the last re-roll that this page made.
const stepped = new Map();

export const toneOf = (roll) => (roll.good ? "good" : roll.good === false ? "bad" : "warn");

/** Open rolls that this person decides come first; with none, the last roll that anyone made. */
export function trays({ quiet = false } = {}) {
  const open = Object.entries(table.view.characters).filter(([name, { roll }]) => roll && (isGm() || name === me()));
  for (const name of Object.keys(table.view.characters)) {
    if (!table.view.characters[name].roll) forget(`advice ${name}`);
  }
  if (open.length) return open.map(([name, { roll }]) => openTray(name, roll));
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

function frame(name, roll, { choice, secret, key, move }, below) {
  return h(
    "section.felt.tray",
    { key: key ?? `tray ${name}`, class: !choice && "scored", "aria-label": `${name}'s dice`, tabindex: -1 },
    h(
      "header",
      h("h2", name),
      h("span.grow", { title: roll.title }, roll.title),
      h("span.against", terms({ ...roll.parameters, ...(roll.parameters.position === "controlled" && { position: null }) })),
      secret && h("span.row", icon("hidden"), "Secret"),
    ),
    h(".throw", { key: throwOf(name, roll, move) }, diceRow(roll.dice, { choice })),
    below,
  );
}

function verdict(roll, open) {
  const tallies = Object.entries(roll.tallies)
    .filter(([tally, count], index) => (count || index < 2) && roll.label !== `${words(tally)} ${count}`)
    .map(([tally, count]) => h("span", words(tally), " ", h("b", String(count))));
  return h(
    ".verdict",
    { key: "verdict" },
    roll.label && h("strong", { class: !open && toneOf(roll) }, open && h("span.so-far", "So far: "), roll.label),
    h("span.tallies", tallies),
  );
}

function openTray(name, roll) {
  const { offer } = roll;
  const step = async (command, fields = {}) => {
    const again = (fields.dice ?? [fields.die]).filter(Boolean).flatMap((number) => diceOf(roll.dice[number - 1].die));
    const faces = roll.typed && again.length ? await askFaces("Throw again, and tap in the new face.", again) : [];
    if (!faces) return null;
    picked.delete(name);
    const done = ({ seq }) => command !== "finish" && stepped.set(name, seq);
    return send({ command, name, ...fields, ...(roll.typed && { faces }) }, { done });
  };
  const choosing = offer || roll.can_reroll;
  if (!sending.throwing && stepped.get(name) <= table.view.seq) {
    stepped.delete(name);
    // That re-roll left nothing to decide.
    if (!choosing && !roll.benefit_choices.length) step("finish");
  }
  const question = choosing ? asked(`advice ${name}`, `/advice?name=${encodeURIComponent(name)}`) : null;
  const advice = question && !question.stale ? question.data : null;
  const chosen = picked.get(name) ?? [];
  const tap = (number) => {
    if (!offer) return step("reroll", { die: number });
    if (offer.most === 1) return step("pick", { dice: [number] });
    picked.set(name, chosen.includes(number) ? chosen.filter((n) => n !== number) : [...chosen, number]);
    return redraw();
  };
  const choice = (number) =>
    (offer ? offer.eligible.includes(number) : roll.can_reroll) && {
      verb: "Re-roll",
      onclick: () => tap(number),
      pressed: offer?.most > 1 ? chosen.includes(number) : undefined,
      disabled: sending.throwing,
      ...adviceOn(number, advice),
    };
  const button = (label, command, fields, primary) =>
    h("button.grow", { class: primary && "primary", disabled: sending.throwing, onclick: () => step(command, fields) }, label);
  const benefit = (names) =>
    button(names.map((each) => BENEFITS[each] ?? words(each)).join(" + "), "finish", { benefits: names }, true);
  const prompt = offer
    ? `${offer.why}: ${offer.optional ? "tap a raised die to re-roll it" : "you must re-roll. Tap a raised die"}.`
    : roll.can_reroll && `Tap a die to re-roll it for a Boon (${table.view.characters[name].boons} left).`;
  return frame(name, roll, { choice }, [
    verdict(roll, true),
    prompt && h("p.prompt", { key: "prompt" }, prompt),
    choosing && h(".after.advice", { key: "advice" }, advice?.text.map((text) => h("p", text)) ?? question.error?.message ?? "Weighing the dice…"),
    !offer && roll.benefit_choices.length > 0 && h("p.prompt", { key: "crit" }, "Keep these dice, and for the crit take:"),
    h(
      ".row",
      { key: "choices" },
      offer?.most > 1 && chosen.length > 0 && button("Re-roll these", "pick", { dice: chosen }, true),
      offer?.optional && button("Do not re-roll", "pick", { dice: [] }),
      !offer && (roll.benefit_choices.length ? roll.benefit_choices.map(benefit) : button("Keep these dice", "finish", {}, true)),
    ),
  ]);
}

function adviceOn(number, advice) {
  const found = advice?.dice.find(({ die }) => die === number);
  const line = (goal) =>
    h("span", { class: advice?.best[goal] === number && "best" }, found ? [percent(found[goal], 0), h("i", ` ${goal}`)] : "\u00a0");
  return {
    advice: found ? `Then ${percent(found.hit)} to hit, ${percent(found.clean)} Clean.` : "",
    caption: h("span.caption", line("hit"), line("clean")),
  };
}
