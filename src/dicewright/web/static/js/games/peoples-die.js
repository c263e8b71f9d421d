// The People's Die: attribute and skill, Boons, Fatigue, Harm, magic and the SB bank.

import { h } from "../lib/dom.js";
import { card, chip, words } from "../lib/ui.js";
import { control } from "../table/fields.js";
import { formButton, mayGive, moveButton, openMove, titleOf } from "../table/moves.js";
import { meter } from "../table/parts.js";
import { isGm, me, table } from "../table/session.js";
import { foesCard, threats } from "./fight.js";

export { foesCard };

export const remembers = [];

const character = (name) => table.view.characters[name];

export function roller(draft, call) {
  const { name, boon } = draft.values;
  const { attributes, skills, boons } = character(name);
  const chosen = (field) => draft.values[field] ?? call?.[field];
  const tiles = (field, ratings) =>
    h(
      ".tiles",
      { class: field, role: "group", "aria-label": words(field) },
      Object.entries(ratings).map(([each, rating]) =>
        h(
          "button.tile",
          {
            class: !rating && "untrained",
            "aria-pressed": chosen(field) === each,
            disabled: Boolean(call?.[field]) && call[field] !== each,
            onclick: () => draft.toggle(field, each),
          },
          h("span", words(each)),
          " ",
          h("b", String(rating)),
        ),
      ),
    );
  const term = (field, start) => control("roll", field, draft, { terse: true, start });
  const { dv, position } = table.view.parameters;
  return {
    shown: ["attribute", "skill", "dv", "position", ...(isGm() ? ["effect", "note"] : ["boon"])],
    controls: [
      h(".stack.tight", tiles("attribute", attributes), tiles("skill", skills)),
      !call && h(".row.fields.terms", { key: "terms" }, term("dv", dv.value), h(".grow", term("position", position.value))),
      isGm() && h(".row.fields.terms", { key: "effect" }, h(".grow", term("effect", "standard")), h(".grow", term("note"))),
      !isGm() && (boons > 0 || boon) && h(".row", { key: "boon" }, chip("Spend a Boon on Position", boon, () => draft.toggle("boon", true))),
    ],
    hint:
      !chosen("attribute") &&
      (isGm() ? "Choose an attribute and a skill to see the odds, or leave them to the player." : "Tap an attribute and a skill."),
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
    table.view.round > 0 && h("span.tag", { class: turn.action && "good" }, turn.action ? "To act" : "Has acted"),
  ];
}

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
  return Object.keys(table.view.characters).map((name) => [threats(name), due(name)]);
}

export const needsAction = () => table.view.round > 0 && character(me()).turn.action;

export function gmButtons(name) {
  return [
    moveButton("+ Boon", "boon", { name }),
    formButton("Blow", "harm", { name }, { title: `A blow to ${name}`, start: { amount: 1 } }),
    moveButton("+ Fatigue", "fatigue", { name }),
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
  const spend = ({ on, cost, text, needs }) => {
    const show = { name: ["name"], timer: ["timer"], gear: ["name", "gear"] }[needs] ?? [];
    const onclick = () => openMove("spend", { on }, { title: text, show: [...show, ...(on === "other" ? ["cost"] : []), "note"] });
    return h("button.chip", { class: cost > sb + surplus && "dear", title: text, onclick }, words(on));
  };
  const costs = [...new Set(menu.map(({ cost }) => cost))];
  const group = (cost) =>
    h(
      ".spends",
      { role: "group", "aria-label": cost ? `For ${cost} SB` : "For any SB" },
      h("b.cost", { "aria-hidden": true }, String(cost || "?")),
      h(".row.chips", menu.filter((item) => item.cost === cost).map(spend)),
    );
  return card("Story Beats", bank(), costs.map(group));
}

function alliesCard(name) {
  const own = character(name);
  const ally = ([other, { harm, status }]) =>
    h(
      "li.row",
      { key: other, role: "group", "aria-label": `Help ${other}` },
      h("b.grow", other),
      moveButton("Assist", "assist", { name, ally: other }),
      own.moves.includes("inspire") && moveButton("Inspire", "inspire", { name, ally: other }),
      formButton("Gift", "gift", { ally: other }, { title: `Gift to ${other}` }),
      status === "dying" && formButton("Stabilize", "stabilize", { ally: other }, { props: { class: "primary" } }),
      harm > 0 && status !== "dying" && formButton("Treat", "treat", { ally: other }),
    );
  const { bond = [], asset = [] } = own.choices;
  return card(
    "Boons and allies",
    h("ul.plain.stack.tight", Object.entries(table.view.characters).filter(([other]) => other !== name).map(ally)),
    h(
      ".row.buttons",
      bond.length > 0 && formButton("Act on a bond", "bond"),
      asset.length > 0 && formButton("Use an Asset", "activate"),
      formButton("Use a talent", "use"),
      formButton("Take Fatigue", "fatigue"),
    ),
  );
}

export function actions(name) {
  const { moves, holdings, symbols } = character(name);
  const magic = moves.filter((verb) => mayGive(verb) && table.commands[verb].topic === "Magic");
  const button = (verb) => formButton(titleOf(verb), verb, {}, { props: { class: table.commands[verb].previews && "primary" } });
  return [
    magic.length > 0 &&
      card(
        "Magic",
        Object.entries(symbols).map(([patron, state]) => h("p.small", `Symbol of ${patron}: ${state}`)),
        h(".row.buttons", magic.map(button)),
      ),
    table.view.downtime &&
      card(
        "Downtime",
        h(".row.buttons", formButton("Boons to XP", "convert"), holdings.length > 0 && formButton("Upkeep", "upkeep"), formButton("Spend XP", "advance")),
      ),
    foesCard(),
    alliesCard(name),
  ];
}

export function sheet(name) {
  const own = character(name);
  const fact = (label, value) => value && [h("dt.label", label), h("dd", value)];
  const rated = (ratings) => Object.entries(ratings).filter(([, rating]) => rating).map(([each, rating]) => `${words(each)} ${rating}`).join(", ");
  const list = (items) => items?.join(", ");
  return [
    card(
      `Tier ${own.tier}`,
      { key: "facts", tools: formButton(`Spend XP (${own.xp.banked})`, "advance", { name }, { props: { class: "quiet" } }) },
      h(
        "dl.facts",
        fact("Attributes", rated(own.attributes)),
        fact("Skills", rated(own.skills)),
        fact("XP", `${own.xp.total} in all, ${own.xp.spent} spent, ${own.xp.banked} banked`),
        fact("Weapons", list(own.choices.weapon)),
        fact("Armor", words(own.armor)),
        fact("Shield", own.shield !== "none" && words(own.shield)),
        fact("Broken", list(own.choices.broken)),
        fact("Bonds", list(own.choices.bond)),
        fact("Complications", list(own.choices.complication)),
        fact("Holdings", list(own.holdings.map((each) => `${each.name} (${each.state})`))),
        fact("Marks", list(own.marks)),
      ),
    ),
    own.talents.length > 0 &&
      card("Talents", h("ul.plain.stack.tight", own.talents.map((talent) => h("li", h("b", talent.name), h("p.small.muted", talent.text))))),
  ];
}
