// Any command as a dialog: its main fields first, the rest folded, and its odds if it throws dice.

import { memory } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { openDialog, words } from "../lib/ui.js";
import { Draft, candidates, control, faultsOf, fieldsOf, folded, labelOf, shapeOf, textField } from "./fields.js";
import { game } from "./game.js";
import { lineTrouble } from "./layout.js";
import { oddsPanel, poolOf, previewOf } from "./odds.js";
import { isSecret, setSecret } from "./secrecy.js";
import { send, sendReal, sending, throws } from "./send.js";
import { forget, isGm, me, redraw, table } from "./session.js";

const TITLES = {
  add: "Add a character",
  update: "Update a sheet",
  foe: "Add a foe",
  timer: "Start a timer",
  set: "Set a value",
  throw: "Throw dice",
  options: "Change the options",
};
const SHORT_FORM = 5;
const CONTEST = ["versus"];

export const titleOf = (verb) => game().titles?.[verb] ?? TITLES[verb] ?? words(verb);
export const mayGive = (verb) => verb in table.commands && (isGm() || table.commands[verb].who !== "gm");

/** The fields of a roll that a person sets before the throw. */
export function settable(verb, values = {}) {
  const stepped = "pause" in table.commands[verb].schema.properties;
  const left = ["faces", "pause", ...(table.view.ruleset.contest ? [] : CONTEST), ...((stepped && game().inTheTray) || []), ...idle(verb, values)];
  return fieldsOf(verb).filter((name) => !left.includes(name));
}

const idle = (verb, values) => game().idle?.({ command: verb, ...values }) ?? [];

/** The command for a draft: only its own fields, and pausing for the player's choices. */
export function commandFor(verb, values) {
  const { properties } = table.commands[verb].schema;
  const unused = idle(verb, values);
  const own = Object.entries(values).filter(([name]) => name in properties && !unused.includes(name));
  return { command: verb, ...Object.fromEntries(own), ...("pause" in properties && { pause: true }) };
}

/** The pair of buttons that throw: the server's dice, or real ones. The last used stands out. */
export function throwButtons(command, preview, { ready = true, label, primary = true, done, faults } = {}) {
  const disabled = !ready || sending.throwing;
  const known = ready && !preview?.stale && preview?.data;
  const pool = known && poolOf(known);
  const dry = game().withoutDice?.(command);
  // A roll that began with real dice goes on with them.
  const onlyReal = Array.isArray(command.faces);
  const real = onlyReal || (!dry && memory.get("real", false));
  const looks = (own) => ({ class: primary && ["big", own && "primary", own && "grow"].filter(Boolean) });
  const virtual = () => (dry || memory.set("real", false), send(command, { done, faults }));
  const byHand = () => (memory.set("real", true), sendReal(command, known?.dice ?? [], { done, faults }));
  const name = dry || (label ?? (pool ? `Roll ${pool}` : "Roll"));
  return [
    !onlyReal && h("button", { ...looks(!real), disabled, onclick: virtual }, !dry && icon("die"), name),
    !dry && h("button", { ...looks(real), disabled: disabled || preview?.stale, onclick: byHand }, "Real dice"),
  ];
}

/**
 * `given` fields are filled in and not shown; `start` fields are filled in and can be changed.
 * `show` brings fields out from among the rarer ones, and `choices(values)` may narrow their lists.
 */
export function openMove(verb, given = {}, { title = titleOf(verb), show = [], start = {}, only, choices } = {}) {
  const spec = table.commands[verb];
  const secret = !only && isSecret(verb);
  const fixed = { ...(spec.who === "player" && !isGm() && { name: me() }), ...given };
  const draft = new Draft({ ...(secret && { secret }), ...start, ...fixed }, "dialog");
  const { faults } = draft;
  const own = game().form?.(verb, draft) ?? {};
  const names = (only ?? settable(verb)).filter((name) => !(name in fixed) && !own.apart?.includes(name));
  const required = names.filter((name) => shapeOf(verb, name).required);
  const first = [...spec.main, ...required, ...show, ...(secret ? ["secret"] : []), ...(names.length <= SHORT_FORM ? names : (own.usual ?? []))];
  const main = [...new Set(first)].filter((name) => names.includes(name));
  for (const name of (only ?? required).filter((each) => shapeOf(verb, each).refers)) {
    const options = choices?.(draft.values)[name] ?? candidates(verb, name, draft.values);
    if (options.length === 1) draft.values[name] ??= options[0];
  }
  const dialog = openDialog(title, ({ close }) => {
    const command = commandFor(verb, draft.values);
    const missing = required.filter((name) => !(name in draft.values));
    const ready = !missing.length;
    const asking = own.previewed ? own.previewed(command) : command;
    const useful = (name) => !idle(verb, draft.values).includes(name);
    const preview = spec.previews && asking && missing.every((name) => name in asking) ? previewOf("dialog", asking) : null;
    if (!preview) forget("dialog");
    const done = () => {
      if (names.includes("secret")) setSecret(verb, Boolean(command.secret));
      own.done?.();
      close();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      if (ready && !throws(verb)) send(command, { done, faults });
    };
    const shown = preview?.data?.parameters;
    const trouble = lineTrouble();
    const field = (name) =>
      h(
        ".stack.tight",
        { key: name },
        control(verb, name, draft, { start: table.view.options?.[name], from: shown?.[name], choices: choices?.(draft.values)[name] }),
        own.below?.(name),
      );
    return h(
      "form.stack",
      { onsubmit, novalidate: true },
      !only && h("p.muted.small", spec.schema.description.replaceAll("`", "")),
      main.filter(useful).map(field),
      own.controls?.(preview),
      h(
        ".extras",
        { key: "extras" },
        folded(verb, names.filter((name) => useful(name) && !main.includes(name)), draft),
        preview?.data && game().advice?.(asking),
      ),
      h(
        ".dock",
        { key: "dock" },
        preview && oddsPanel(preview, own.goal),
        faultsOf(verb, draft),
        trouble && h("p.notice.warn.small", { key: "line" }, trouble),
        !ready && h("p.small.muted", { key: "missing" }, `Still needed: ${missing.map((name) => labelOf(verb, name)).join(", ")}.`),
        h(
          ".row",
          { key: "buttons" },
          throws(verb)
            ? throwButtons(command, preview, { ready, done, faults })
            : h("button.primary.big.grow", { type: "submit", disabled: !ready }, titleOf(verb)),
        ),
      ),
    );
  });
  // On a phone this raises the keyboard, which is in the way unless something must be typed.
  const typed = required.some((name) => !(name in draft.values) && !shapeOf(verb, name).refers);
  if (typed || matchMedia("(pointer: fine)").matches) dialog.node.querySelector("form > * > .field > input:not([type])")?.focus();
  dialog.onclose = () => forget("dialog");
  return dialog;
}

/** A button that opens a move's form. */
export function formButton(label, verb, given, { props, ...options } = {}) {
  const title = table.commands[verb].schema.description;
  return h("button", { title, onclick: () => openMove(verb, given, options), ...props }, label);
}

/** A button that makes a move at once. With `again`, every quick tap counts. */
export function moveButton(label, verb, given, { again, ...props } = {}) {
  const title = table.commands[verb].schema.description;
  return h("button", { title, onclick: () => send({ command: verb, ...given }, { again }), ...props }, label);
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
