// The People's Die: attribute and skill, Boons, Fatigue, Harm, magic and the SB bank.

import { h } from "../lib/dom.js";
import { card, words } from "../lib/ui.js";
import { control } from "../table/fields.js";
import { formButton, mayGive, moveButton, openMove, titleOf } from "../table/moves.js";
import { notesCard } from "../table/notes.js";
import { meter } from "../table/parts.js";
import { isGm, me, table } from "../table/session.js";
import { openAdvance } from "./advance.js";
import { foesCard, rulings, threats } from "./fight.js";
import { boonChip, termsRow } from "./forms.js";

export { builder, leftToSpend } from "./builder.js";
export { advice, form, goal, idle, inTheTray, labels, titles, withoutDice } from "./forms.js";
export { openRoll } from "./open-roll.js";
export { foesCard };

const NUMERALS = ["I", "II", "III", "IV", "V"];
const FALLEN = {
  dying: "You are dying, and cannot act. An ally can stabilize you.",
  doomed: "You are past help, and die when the round ends.",
  stable: "You are stable, but cannot act until your Harm is treated.",
  dead: "This character is dead. To bring another, open the GM's invitation again.",
};
const character = (name) => table.view.characters[name];

export const stepped = "Position";
export const spoken = ({ dv, position }, { effect, brief }) => [
  dv && `DV ${dv}`,
  position && !(brief && position === "controlled") && words(position),
  effect && effect !== "standard" && `${words(effect)} Effect`,
];

export function usualTerms() {
  const { dv, position } = table.view.parameters;
  return { dv: dv.value, position: position.value };
}

/** Once the odds have come up from below, the terms above them should still be in sight. */
function revealTerms() {
  const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
  setTimeout(() => document.querySelector(".roller .extras")?.scrollIntoView({ block: "nearest", behavior }), 50);
}

export function roller(draft, call) {
  const { attributes, skills } = character(draft.values.name);
  const chosen = (field) => draft.values[field] ?? call?.[field];
  const settled = () => Boolean(chosen("weapon") || (chosen("attribute") && (chosen("skill") || call)));
  const tile = (field, each, rating) =>
    h(
      "button.tile",
      {
        class: !rating && "untrained",
        "aria-pressed": chosen(field) === each,
        onclick: () => (draft.toggle(field, each), settled() && revealTerms()),
      },
      h("span", words(each)),
      " ",
      h("b", String(rating)),
    );
  const tiles = (field, ratings) =>
    !call?.[field] &&
    !call?.weapon &&
    h(".tiles", { class: field, role: "group", "aria-label": words(field) }, Object.entries(ratings).map((pair) => tile(field, ...pair)));
  const term = (field, start) => h(".grow", control("roll", field, draft, { terse: true, start }));
  return {
    shown: ["attribute", "skill", "dv", "position", ...(isGm() ? ["effect", "note"] : ["boon"])],
    settled: settled(),
    controls: [
      tiles("attribute", attributes),
      tiles("skill", skills),
      !call && termsRow("roll", draft, usualTerms()),
      isGm() ? h(".row.fields.terms", { key: "effect" }, term("effect", "standard"), term("note")) : !call?.boon && boonChip(draft),
    ],
    hint: !["attribute", "skill", "weapon"].some(chosen) && (isGm() ? "Choose an attribute and a skill, or leave them to the player." : "Tap an attribute and a skill."),
  };
}

export function vitals(name) {
  const own = character(name);
  return h(
    ".vitals",
    meter("Boons", own.boons, own.boon_cap, "boons"),
    meter("Fatigue", own.fatigue, own.fatigue_track, "fatigue"),
    meter("Harm", own.harm, own.harm_limit, "harm"),
    own.tracks.map((track) => meter(track.name, track.filled, track.size)),
  );
}

export function tags(name) {
  const { status, turn, dues } = character(name);
  return [
    status !== "ok" && h("span.tag.bad", words(status)),
    dues.map((due) => h("span.tag.warn", `${due} is due`)),
    table.view.round > 0 && status === "ok" && h("span.tag", { class: turn.action && "good" }, turn.action ? "To act" : "Has acted"),
  ];
}

export const outOfAction = (name) => FALLEN[character(name).status];
export const remark = (roll) => roll.effects?.legendary > 0 && h("strong.good", "Legendary!");
export const prompted = /^(Must resist|For the GM to settle)/;
export const prompts = (name) => threats(name);

export function gmPrompts() {
  const due = (name) =>
    character(name).dues.length > 0 &&
    h(
      ".notice.warn.row",
      { key: `due ${name}` },
      h("b.grow", `${name}: ${character(name).dues[0]} is due.`),
      formButton("Settle", "settle", { name }, { title: `Settle ${name}'s ${character(name).dues[0]}` }),
    );
  return [rulings(), Object.keys(table.view.characters).map((name) => [threats(name), due(name)])];
}

export const needsAction = () => table.view.round > 0 && character(me()).status === "ok" && character(me()).turn.action;

export function gmButtons(name) {
  return character(name).status !== "dead" && [
    moveButton("+ Boon", "boon", { name }, { again: true }),
    formButton("Blow", "harm", { name }, { title: `A blow to ${name}`, start: { amount: 1 } }),
    moveButton("+ Fatigue", "fatigue", { name }, { again: true }),
  ];
}

export function timeButtons() {
  return [
    formButton("Rest", "rest"),
    table.view.downtime ? formButton("End downtime", "end-downtime") : formButton("Downtime", "downtime"),
    formButton("Award XP", "xp", {}, { start: { amount: 1 } }),
  ];
}

export function bank() {
  const { sb, sb_cap: cap, surplus } = table.view;
  return h(
    ".row.bank",
    meter("SB bank", sb, cap, "beats"),
    surplus > 0 && h("span.tag.warn", `+${surplus} surplus, until the next roll`),
  );
}

export function storyCard() {
  const { sb, surplus, spend_menu: menu } = table.view;
  const gearOf = (name) => {
    const { choices, armor, shield } = character(name);
    const worn = [armor !== "none" && "armor", shield !== "none" && "shield"];
    return [...choices.weapon, ...worn].filter((gear) => gear && gear !== "unarmed" && !choices.broken.includes(gear));
  };
  const spend = ({ on, cost, text, needs, open }) => {
    const needed = { name: ["name"], timer: ["timer"], gear: ["name", "gear"] }[needs] ?? [];
    const only = [...needed, ...(["foe", "reinforcements"].includes(on) ? ["foe"] : []), ...(open ? ["cost"] : []), "note"];
    const choices = ({ name }) => ({ gear: name ? gearOf(name) : [] });
    const title = `Spend ${cost} SB${open ? " or more" : ""} on ${text}`;
    const onclick = () => openMove("spend", { on }, { title, only, choices, start: open ? { cost } : {} });
    return h("button.chip", { class: cost > sb + surplus && "dear", title, onclick }, words(on));
  };
  const costs = [...new Set(menu.map(({ cost }) => cost))];
  const group = (cost) =>
    h(
      ".spends",
      { role: "group", "aria-label": `For ${cost} SB` },
      h("b.cost", { "aria-hidden": true }, String(cost)),
      h(".row.chips", menu.filter((item) => item.cost === cost).map(spend)),
    );
  return card("Story Beats", bank(), costs.map(group));
}

function alliesCard(name) {
  const own = character(name);
  const ally = ([other, { harm, status }]) =>
    h(
      ".row.ally",
      { key: other, role: "group", "aria-label": `Help ${other}` },
      h("b.grow", other),
      status === "ok" && moveButton("Assist", "assist", { name, ally: other }),
      own.moves.includes("inspire") && moveButton("Inspire", "inspire", { name, ally: other }),
      formButton("Gift", "gift", { ally: other }, { title: `Gift to ${other}` }),
      status === "dying" && formButton("Stabilize", "stabilize", { ally: other }, { title: `Stabilize ${other}`, props: { class: "primary" } }),
      harm > 0 && status !== "dying" && formButton("Treat", "treat", { ally: other }, { title: `Treat ${other}` }),
    );
  const { bond = [], asset = [] } = own.choices;
  return card(
    "Boons and allies",
    h(".stack.tight", Object.entries(table.view.characters).filter(([other, { status }]) => other !== name && status !== "dead").map(ally)),
    h(
      ".row.buttons",
      bond.length > 0 && formButton("Act on a bond", "bond"),
      asset.length > 0 && formButton("Use an Asset", "activate"),
      formButton("Use a talent", "use"),
      formButton("Take Fatigue", "fatigue"),
      formButton("Opposed roll", "oppose", {}, { title: "Opposed roll" }),
    ),
  );
}

export function actions(name) {
  const { moves, holdings, symbols, status } = character(name);
  if (status === "dead") return null;
  const magic = moves.filter((verb) => mayGive(verb) && table.commands[verb].topic === "Magic");
  const button = (verb) => formButton(titleOf(verb), verb, {}, { props: { class: table.commands[verb].previews && "primary" } });
  return [
    status === "ok" &&
      magic.length > 0 &&
      card(
        "Magic",
        Object.entries(symbols).map(([patron, state]) => h("p.small", `Symbol of ${patron}: ${state}`)),
        h(".row.buttons", magic.map(button)),
      ),
    table.view.downtime &&
      card(
        "Downtime",
        h(".row.buttons", formButton("Boons to XP", "convert"), holdings.length > 0 && formButton("Upkeep", "upkeep"), h("button", { onclick: () => openAdvance(name) }, "Spend XP")),
      ),
    status === "ok" && foesCard(),
    alliesCard(name),
  ];
}

export function sheet(name) {
  const own = character(name);
  const fact = (label, value) => value && [h("dt.label", label), h("dd", value)];
  const attribute = ([each, rating]) => h(".score", h("b", String(rating)), h("span.label", each));
  const skill = ([each, rating]) => h("li.row.spread", { class: !rating && "muted" }, words(each), h("b", String(rating || "–")));
  const spend = h("button", { onclick: () => openAdvance(name) }, `Spend XP (${own.xp.banked})`);
  const stray = own.bonds.find((each) => !each.ally);
  const change = (verb, start) => formButton(titleOf(verb), verb, { name }, { start });
  const list = (items) => items?.join(", ");
  return [
    card(
      `Tier ${NUMERALS[own.tier - 1]}`,
      { key: "facts", tools: spend },
      h(".tiles", Object.entries(own.attributes).map(attribute)),
      h("ul.plain.skills", Object.entries(own.skills).map(skill)),
      h(
        "dl.facts",
        fact("XP", `${own.xp.total} in all, ${own.xp.spent} spent, ${own.xp.banked} banked`),
        fact("Weapons", list(own.weapons.map((each) => `${each.name} (${each.weight} ${each.kind}${each.mastered ? ", mastered" : ""})`))),
        fact("Armor", words(own.armor)),
        fact("Shield", own.shield !== "none" && words(own.shield)),
        fact("Broken", list(own.choices.broken)),
        fact("Bonds", list(own.bonds.map((each) => (each.ally ? each.name : `${each.name} (not at this table)`)))),
        fact("Patron", own.patron),
        fact("Complications", list(own.choices.complication)),
        fact("Holdings", list(own.holdings.map((each) => `${each.name} (${each.state})`))),
        fact("Marks", list(own.marks)),
      ),
      h(
        ".row.buttons",
        own.skill_points_left > 0 && h("button.primary", { onclick: () => openAdvance(name) }, `Place free skill points (${own.skill_points_left})`),
        own.moves.includes("master") && own.weapons.length > 0 && change("master"),
        change("add-weapon"),
        own.weapons.length > 0 && change("drop-weapon"),
        Object.keys(table.view.characters).length > 1 && change("set-bond", stray && { replace: stray.name }),
      ),
    ),
    own.talents.length > 0 &&
      card("Talents", h("ul.plain.stack.tight", own.talents.map((talent) => h("li", h("b", talent.name), h("p.small.muted", talent.text))))),
    notesCard(name),
  ];
}
