// @ts-check
// A roll that has stopped at a choice: its dice, and each option with its worth.

import { pileLists } from "../lib/dice.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/ui.js";
import { openMove } from "../table/moves.js";
import { send, sending } from "../table/send.js";
import { frame } from "../table/tray.js";

/** @typedef {import("../table/game.js").Values} Values */

/**
 * What happened at each step, for a roll that has several.
 * @param {Values} roll
 */
export function stepsTaken({ steps }) {
  const line = (/** @type {Values} */ { label, value }) => h("li", { value: label }, value);
  return steps.length > 0 && h("details.after.steps", { key: "steps" }, h("summary", "Each step"), h("ol", steps.map(line)));
}

/**
 * @param {string} name
 * @param {Values} roll
 */
export function openRoll(name, roll) {
  // With a list of faces, the table asks for each real die that the choice turns out to need.
  const given = { name, ...(roll.typed && { faces: [] }) };
  const choose = { command: "choose", ...given };
  const button = (/** @type {Values} */ { pick, label, worth }) =>
    h(
      "button.grow",
      { key: pick, class: pick === roll.best && "primary", disabled: sending.throwing, onclick: () => send({ ...choose, option: pick }) },
      capital(label),
      worth && ` (${worth})`,
    );
  const another = () => openMove("choose", given, { title: roll.question });
  return frame(name, roll, /** @type {any} */ ({ choice: () => false }), [
    roll.latest.length > 1 && h(".after.latest", { key: "latest" }, roll.latest.map((/** @type {string} */ line) => h("span", line))),
    roll.situation.length > 0 && h("p.after", { key: "now" }, roll.situation.map(capital).join(" · ")),
    h("p.prompt", { key: "prompt" }, roll.question),
    h(".row", { key: "choices" }, roll.options.map(button), (roll.left_out > 0 || roll.usual) && h("button", { onclick: another }, "Another…")),
    roll.best !== null && h("p.after", { key: "aim" }, `The figures are for best play from here, which aims at ${roll.aim}.`),
    pileLists(roll.piles),
    stepsTaken(roll),
  ]);
}
