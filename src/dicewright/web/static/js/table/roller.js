// Making a roll, for a player, or calling for one, for the GM. Each game brings its own controls.

import { h } from "../lib/dom.js";
import { card, checkbox, chip } from "../lib/ui.js";
import { Draft, chipField, folded, optionsFor, shapeOf } from "./fields.js";
import { commandFor, settable, throwButtons } from "./moves.js";
import { boonAdvice, oddsPanel, previewOf } from "./odds.js";
import { send } from "./send.js";
import { forget, isGm, me, redraw, table } from "./session.js";

const draft = new Draft();
let answering = null;

/** The GM's roller turns to this character. */
export function rollFor(name) {
  draft.set("name", name);
}

export function rollerCard(game) {
  const names = isGm() ? optionsFor(shapeOf("roll", "name").refers) : [me()];
  if (isGm() && table.view.game === "plain") names.push("GM");
  if (!names.length) return null;
  const call = isGm() ? null : table.view.characters[me()].call;
  // A new call sets the terms afresh.
  if (JSON.stringify(call) !== answering) [draft.values, answering] = [{}, JSON.stringify(call)];
  if (!names.includes(draft.values.name)) draft.values.name = names[0];
  const { name } = draft.values;
  const { controls, shown, hint } = game.roller(draft, call);
  const done = () => {
    draft.values = { name, ...Object.fromEntries(game.remembers.map((key) => [key, draft.values[key]]).filter(([, kept]) => kept)) };
    redraw();
  };
  const command = commandFor("roll", draft.values);
  if (hint) forget("roller");
  const preview = hint ? null : previewOf("roller", command);
  const who = names.map((each) => chip(each, each === name, () => rollFor(each)));
  return card(
    isGm() ? "Call for a roll" : "Your roll",
    { class: ["roller", !isGm() && "untitled"] },
    call && h("p.notice.call", { key: "call" }, call.text),
    isGm() && h("div", { key: "who" }, chipField("Who", who)),
    h(".stack", { key: "controls" }, controls),
    h(
      "div",
      { key: "extras" },
      folded("roll", settable("roll").filter((field) => !["name", "secret", ...shown].includes(field)), draft),
      boonAdvice(preview?.data),
    ),
    h(
      ".dock",
      { key: "dock" },
      hint ? h("p.muted.small.odds", hint) : oddsPanel(preview),
      isGm() ? gmButtons(command, preview, done) : h(".row", throwButtons(command, preview, { ready: !hint, done })),
    ),
  );
}

function gmButtons(command, preview, done) {
  const party = Object.keys(table.view.characters);
  const { name, secret } = draft.values;
  const callOn = (names) => {
    const calls = names.map((each) => commandFor("call", { ...draft.values, name: each }));
    for (const call of calls) send(call, { done });
  };
  const seated = party.includes(name);
  return [
    seated &&
      h(
        ".row",
        { key: "call" },
        h("button.primary.big.grow", { disabled: Boolean(secret), onclick: () => callOn([name]) }, `Call on ${name}`),
        party.length > 1 && h("button.big", { disabled: Boolean(secret), onclick: () => callOn(party) }, "Everyone"),
      ),
    h(
      ".row",
      { key: "throw" },
      throwButtons(command, preview, { ready: Boolean(preview), primary: !seated, label: seated ? "Roll for them" : undefined, done }),
      checkbox("Secret", secret, (on) => draft.set("secret", on || null)),
    ),
  ];
}
