// Any command as a dialog: its main fields first, the rest folded, and its odds if it throws dice.

import { memory } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { chip, openDialog, words } from "../lib/ui.js";
import { Draft, boonChip, candidates, control, fieldsOf, folded, labelOf, shapeOf, termsRow, textField } from "./fields.js";
import { boonAdvice, oddsPanel, previewOf } from "./odds.js";
import { send, sendReal, sending, throws } from "./send.js";
import { forget, isGm, me, redraw, table } from "./session.js";

const TITLES = {
  add: "Add a character",
  update: "Update a sheet",
  boon: "Award a Boon",
  foe: "Add a foe",
  timer: "Start a timer",
  fight: "Start a fight",
  harm: "Deal a blow",
  set: "Set a value",
  spend: "Spend SB",
  xp: "Award XP",
  throw: "Throw dice",
  advance: "Spend XP",
  options: "Change the options",
  "patrons-gift": "Patron's Gift",
};
// In a page, these are settled on the dice themselves.
const BY_THE_TRAY = ["faces", "pause", "pick_die", "reroll", "benefits"];
// Shown beside a command's own main fields wherever it has them.
const USUAL = "attribute skill weapon tags toward away patron cost push instant roll promise xp cap title ambush".split(" ");
const SHORT_FORM = 5;

export const titleOf = (verb) => TITLES[verb] ?? words(verb);
export const mayGive = (verb) => verb in table.commands && (isGm() || table.commands[verb].who !== "gm");

/** The fields of a roll that a person sets before the throw. */
export function settable(verb) {
  const stepped = "pause" in table.commands[verb].schema.properties;
  return fieldsOf(verb).filter((name) => !(stepped ? BY_THE_TRAY : ["faces"]).includes(name));
}

/** The command for a draft: only its own fields, and pausing for the player's choices. */
export function commandFor(verb, values) {
  const { properties } = table.commands[verb].schema;
  const own = Object.entries(values).filter(([name]) => name in properties);
  return { command: verb, ...Object.fromEntries(own), ...("pause" in properties && { pause: true }) };
}

const unrolled = ({ command, roll, xp }) => (command === "hedge" && !roll) || (command === "restore" && xp);

/** The pair of buttons that throw: the server's dice, or real ones. The last used stands out. */
export function throwButtons(command, preview, { ready = true, label, primary = true, done } = {}) {
  const disabled = !ready || sending.throwing;
  const pool = ready && !preview?.stale && preview?.data?.pool;
  const dry = command.fixed || unrolled(command);
  const real = !dry && memory.get("real", false);
  const looks = (own) => ({ class: primary && ["big", own && "primary", own && "grow"].filter(Boolean) });
  const virtual = () => (dry || memory.set("real", false), send(command, { done }));
  const byHand = () => (memory.set("real", true), sendReal(command, pool || null, { done }));
  const name = dry ? (command.fixed ? "Take the fixed result" : "Do it without a roll") : (label ?? (pool ? `Roll ${pool}` : "Roll"));
  return [
    h("button", { ...looks(!real), disabled, onclick: virtual }, !dry && icon("die"), name),
    !dry && h("button", { ...looks(real), disabled: disabled || preview?.stale, onclick: byHand }, "Real dice"),
  ];
}

/** A caster names the same few workings all evening. */
function knownWorkings(verb, draft) {
  const slot = `workings.${table.id}.${draft.values.name}.${verb}`;
  const known = memory.get(slot, []);
  const choice = (name) => chip(name, draft.values.working === name, () => draft.set("working", name));
  return {
    chips: known.length > 0 && h(".row.chips", known.map(choice)),
    remember: () => draft.values.working && memory.set(slot, [...new Set([draft.values.working, ...known])].slice(0, 6)),
  };
}

/**
 * `given` fields are filled in and not shown; `start` fields are filled in and can be changed.
 * `show` brings fields out from among the rarer ones, and `choices(values)` may narrow their lists.
 */
export function openMove(verb, given = {}, { title = titleOf(verb), show = [], start = {}, only, choices } = {}) {
  const spec = table.commands[verb];
  const fixed = { ...(spec.who === "player" && !isGm() && { name: me() }), ...given };
  const draft = new Draft({ ...start, ...fixed });
  const hasTerms = spec.previews && "boon" in spec.schema.properties;
  const apart = hasTerms ? ["dv", "position", "boon"] : [];
  const names = (only ?? settable(verb)).filter((name) => !(name in fixed) && !apart.includes(name));
  const required = names.filter((name) => shapeOf(verb, name).required);
  const first = [...spec.main, ...required, ...show, ...(names.length <= SHORT_FORM ? names : usualFor(verb))];
  const main = [...new Set(first)].filter((name) => names.includes(name));
  for (const name of required.filter((each) => shapeOf(verb, each).refers)) {
    const options = candidates(verb, name, draft.values);
    if (options.length === 1) draft.values[name] ??= options[0];
  }
  const dialog = openDialog(title, ({ close }) => {
    const command = commandFor(verb, draft.values);
    const missing = required.filter((name) => !(name in draft.values));
    const ready = !missing.length;
    // A working's odds do not hang on its name, so they need not wait for it.
    const asking = names.includes("working") ? { ...command, working: "a working" } : command;
    const preview = spec.previews && !unrolled(command) && missing.every((name) => name in asking) ? previewOf("dialog", asking) : null;
    const workings = knownWorkings(verb, draft);
    const done = () => (workings.remember(), close());
    const onsubmit = (event) => {
      event.preventDefault();
      if (ready && !throws(verb)) send(command, { done });
    };
    const shown = preview?.data?.parameters;
    const field = (name) =>
      h(
        ".stack.tight",
        { key: name },
        control(verb, name, draft, { start: table.view.options?.[name], from: shown?.[name], choices: choices?.(draft.values)[name] }),
        name === "working" && workings.chips,
      );
    // The DV may come from a foe or a rule, and then talents change it: the odds show the outcome.
    const usual = { position: preview?.data?.steps[0]?.value };
    return h(
      "form.stack",
      { onsubmit, novalidate: true },
      !only && h("p.muted.small", spec.schema.description.replaceAll("`", "")),
      main.map(field),
      hasTerms && !unrolled(command) && [termsRow(verb, draft, usual, shown), boonChip(draft)],
      h(
        ".extras",
        { key: "extras" },
        folded(verb, names.filter((name) => !main.includes(name)), draft),
        hasTerms && preview?.data && boonAdvice(asking),
      ),
      h(
        ".dock",
        { key: "dock" },
        preview && oddsPanel(preview, verb === "resist" ? " to resist" : undefined),
        !ready && h("p.small.muted", { key: "missing" }, `Still needed: ${missing.map((name) => labelOf(verb, name)).join(", ")}.`),
        h(
          ".row",
          { key: "buttons" },
          throws(verb)
            ? throwButtons(command, preview, { ready, done })
            : h("button.primary.big.grow", { type: "submit", disabled: !ready }, titleOf(verb)),
        ),
      ),
    );
  });
  dialog.node.querySelector("form > * > .field > input:not([type])")?.focus();
  dialog.onclose = () => forget("dialog");
  return dialog;
}

/** A roll with a set attribute and skill keeps those two among its rarer fields. */
function usualFor(verb) {
  const open = ["roll", "call", "oppose"].includes(verb);
  const rare = open ? [] : ["attribute", "skill"];
  return USUAL.filter((name) => !rare.includes(name) && (name !== "tags" || table.view.game === "echelon"));
}

/** A button that opens a move's form. */
export function formButton(label, verb, given, { props, ...options } = {}) {
  const title = table.commands[verb].schema.description;
  return h("button", { title, onclick: () => openMove(verb, given, options), ...props }, label);
}

/** A button that makes a move at once. */
export function moveButton(label, verb, given, props = {}) {
  const title = table.commands[verb].schema.description;
  return h("button", { title, onclick: () => send({ command: verb, ...given }), ...props }, label);
}

/** Every move open to this person, by topic. With a name, those that concern that character or foe. */
export function openMoveList(name) {
  let search = "";
  const kind = name && (name in table.view.characters ? "character" : "foe");
  const concerns = (verb) =>
    !name ||
    ("name" in table.commands[verb].schema.properties &&
      [kind, "combatant", "anything"].includes(shapeOf(verb, "name").refers));
  openDialog(
    name ? `Moves for ${name}` : "All moves",
    ({ close }) => {
      const about = (verb) => table.commands[verb].schema.description.replaceAll("`", "");
      const found = Object.keys(table.commands)
        .filter((verb) => mayGive(verb) && concerns(verb))
        .filter((verb) => `${verb} ${titleOf(verb)} ${about(verb)}`.toLowerCase().includes(search.toLowerCase()));
      const option = (verb) =>
        h(
          "button.option",
          { key: verb, "data-move": verb, onclick: () => (close(), openMove(verb, name ? { name } : {})) },
          titleOf(verb),
          h("small", about(verb)),
        );
      const topics = [...new Set(found.map((verb) => table.commands[verb].topic))];
      return [
        textField("Find a move", search, (text) => ((search = text), redraw()), { type: "search" }),
        topics.map((topic) => [
          h("h3", topic),
          h(".grid", found.filter((verb) => table.commands[verb].topic === topic).map(option)),
        ]),
        !found.length && h("p.muted", "No move has those words."),
      ];
    },
    { wide: true },
  );
}
