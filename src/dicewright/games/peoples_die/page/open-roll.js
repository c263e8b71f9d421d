// @ts-check
// A roll in progress: the re-roll that Position gives, re-rolls for Boons, and the crit's benefits.

import { h } from "../lib/dom.js";
import { percent, words } from "../lib/ui.js";
import { askFaces } from "../table/faces.js";
import { send, sending } from "../table/send.js";
import { asked, redraw, table } from "../table/session.js";
import { frame, verdict } from "../table/tray.js";

/** @typedef {import("../table/game.js").Values} Values */

/** @type {Record<string, string>} */
const BENEFITS = { boon: "A Boon", position: "Better Position", flourish: "A flourish", "big-effect": "One big effect" };
/** @type {Map<string, number[]>} For each roller, the dice tapped so far, if several may be re-rolled. */
const picked = new Map();
/** @type {Map<string, number>} For each roller, the last re-roll that this page made. */
const stepped = new Map();
const KEEP_SECONDS = 5;
/** Of the hit that this page last threw: its move, and the seconds until its dice are kept. */
const countdown = { move: 0, left: 0, stopped: false };

function stopCountdown() {
  countdown.stopped = true;
  redraw();
}

// Someone who reaches into the dice by keyboard needs time to get to one.
addEventListener("keydown", ({ target }) => target instanceof Element && target.closest(".tray") && stopCountdown());

/**
 * Whether this is a hit, just thrown here, that waits only because a Boon could be spent on it.
 * Few players would, so it is kept after a moment with no further tap.
 * @param {string} name
 * @param {Values} roll
 */
function keepsItself(name, roll) {
  if (!roll.good || !roll.can_reroll || roll.offer || roll.benefit_choices.length) return false;
  const last = table.log.filter((entry) => entry.roll && entry.name === name).pop();
  if (!last || last.undone) return false;
  if (last.move === sending.last && last.move !== countdown.move) {
    Object.assign(countdown, { move: last.move, left: KEEP_SECONDS, stopped: false });
    const timer = setInterval(() => {
      if (countdown.move !== last.move || countdown.stopped || !countdown.left) return clearInterval(timer);
      countdown.left -= 1;
      return redraw();
    }, 1000);
  }
  return last.move === countdown.move;
}

/**
 * @param {string} name
 * @param {Values} roll
 * @param {string} command
 * @param {Values} [fields]
 */
async function step(name, roll, command, fields = {}) {
  /** @type {number[]} */
  const numbers = fields.dice ?? (fields.die ? [fields.die] : []);
  const again = numbers.map((number) => roll.kinds[roll.dice[number - 1].die]);
  const faces = roll.typed && again.length && again.every(Boolean) ? await askFaces("Throw again, and tap in the new face.", again) : [];
  if (!faces) return;
  picked.delete(name);
  /** @param {{ seq: number }} result */
  const done = ({ seq }) => command !== "finish" && stepped.set(name, seq);
  await send({ command, name, ...fields, ...(roll.typed && { faces }) }, { done });
}

/**
 * @param {number} number
 * @param {Values | null} advice
 */
function adviceOn(number, advice) {
  const found = advice?.dice.find((/** @type {Values} */ { die }) => die === number);
  /** @param {string} goal */
  const line = (goal) =>
    h("span", { class: advice?.best[goal] === number && "best" }, found ? [percent(found[goal], 0), h("i", ` ${goal}`)] : "\u00a0");
  return {
    advice: found ? `Then ${percent(found.hit)} to hit, ${percent(found.clean)} Clean.` : "",
    caption: h("span.caption", line("hit"), line("clean")),
  };
}

/** @param {Values} offer */
function offerText({ why, optional, most }) {
  if (optional) return `${why}: tap ${most > 1 ? `up to ${most} raised dice to re-roll them` : "a raised die to re-roll it"}.`;
  return `${why}: you must re-roll. Tap ${most > 1 ? `${most} raised dice` : "a raised die"}.`;
}

/**
 * @param {string} name
 * @param {Values} roll
 */
export function openRoll(name, roll) {
  const { offer } = roll;
  const choosing = offer || roll.can_reroll;
  if (!sending.throwing && (stepped.get(name) ?? Infinity) <= table.view.seq) {
    stepped.delete(name);
    // That re-roll left nothing to decide.
    if (!choosing && !roll.benefit_choices.length) step(name, roll, "finish");
  }
  const timed = keepsItself(name, roll);
  if (timed && !countdown.stopped && !countdown.left && !sending.throwing) {
    countdown.stopped = true;
    step(name, roll, "finish");
  }
  const keep = timed && !countdown.stopped ? `Keep these dice (${countdown.left})` : "Keep these dice";
  const question = choosing ? asked(`advice ${name}`, `/advice?name=${encodeURIComponent(name)}`) : null;
  const advice = question && !question.stale ? question.data : null;
  const chosen = picked.get(name) ?? [];
  /** @param {number} number */
  const tap = (number) => {
    if (timed) stopCountdown();
    if (!offer) return step(name, roll, "reroll", { die: number });
    if (offer.most === 1) return step(name, roll, "pick", { dice: [number] });
    picked.set(name, chosen.includes(number) ? chosen.filter((other) => other !== number) : [...chosen, number]);
    return redraw();
  };
  /** @param {number} number */
  const choice = (number) =>
    (offer ? offer.eligible.includes(number) : roll.can_reroll) && {
      verb: "Re-roll",
      onclick: () => tap(number),
      pressed: offer?.most > 1 ? chosen.includes(number) : undefined,
      disabled: sending.throwing,
      ...adviceOn(number, advice),
    };
  /** @type {(label: string, command: string, fields: Values, primary?: boolean) => unknown} */
  const button = (label, command, fields, primary) =>
    h("button.grow", { class: primary && "primary", disabled: sending.throwing, onclick: () => step(name, roll, command, fields) }, label);
  /** @param {string[]} names */
  const benefit = (names) => button(names.map((each) => BENEFITS[each] ?? words(each)).join(" + "), "finish", { benefits: names }, true);
  const prompt = offer ? offerText(offer) : roll.can_reroll && `Tap a die to re-roll it for a Boon (${table.view.characters[name].boons} left).`;
  const lines = advice?.text.map((/** @type {string} */ text) => h("p", text));
  return frame(name, roll, /** @type {any} */ ({ choice }), [
    verdict(roll, true),
    prompt && h("p.prompt", { key: "prompt" }, prompt),
    choosing && h(".after.advice", { key: "advice" }, lines ?? question.error?.message ?? "Weighing the dice…"),
    !offer && roll.benefit_choices.length > 0 && h("p.prompt", { key: "crit" }, "Keep these dice, and for the crit take:"),
    h(
      ".row",
      { key: "choices" },
      offer?.most > 1 && chosen.length > 0 && button("Re-roll these", "pick", { dice: chosen }, true),
      offer?.optional && button("Do not re-roll", "pick", { dice: [] }),
      !offer && (roll.benefit_choices.length ? roll.benefit_choices.map(benefit) : button(keep, "finish", {}, true)),
      timed && h("button", { disabled: countdown.stopped, onclick: stopCountdown }, "Wait"),
    ),
  ]);
}
