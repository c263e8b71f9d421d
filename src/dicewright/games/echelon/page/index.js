// Echelon: tags to tap, tier and difficulty, contests, attacks, damage and stunts.

import { picture } from "../lib/dice.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { card, checkbox, iconButton, select, words } from "../lib/ui.js";
import { control, labelOf, numberField, shapeOf } from "../table/fields.js";
import { commandFor, formButton, openMoveList, throwButtons } from "../table/moves.js";
import { notesCard } from "../table/notes.js";
import { previewOf } from "../table/odds.js";
import { figure, member } from "../table/parts.js";
import { answerTo, isGm, me, table } from "../table/session.js";

export { builder } from "./builder.js";

export const prompted = /^Damage to roll/;
export const goal = "to succeed";
export const spoken = ({ tn }) => [tn && `Target ${tn}`];
export const labels = { tn: "Target number", task: "Task's tier" };
export const titles = { harm: "Deal a blow", "add-weapon": "Add a weapon", "drop-weapon": "Drop a weapon" };
export const form = () => ({ usual: ["weapon", "tags"] });
export const idle = ({ name }) => (name in table.view.foes ? ["tags", "rule_in", "rule_out", "weapon"] : []);

export function withoutDice({ command, name, fixed, secret }) {
  const called = command === "roll" && !secret && table.view.characters[name]?.call?.fixed;
  return (fixed || called) && "Take the fixed result";
}

const TARGET = ["tn", "difficulty"];
const anyone = (name) => table.view.characters[name] ?? table.view.foes[name];

export function roller(draft, call) {
  const set = call && (call.tn || call.task || call.difficulty);
  // A target is either a number, or a tier and a difficulty: the last one touched holds.
  const aim = (name) => (next) => {
    for (const other of name === "tn" ? ["task", "difficulty"] : ["tn"]) draft.set(other, null);
    draft.set(name, next);
  };
  const choice = (name, list, none) =>
    h(".grow", select(labelOf("roll", name), [[undefined, none], ...table.view.choices[list]], draft.values[name], aim(name)));
  // Left alone, each says what it then stands for: the table's own, or the roller's tier.
  const { tn, task, difficulty } = table.view.parameters;
  const byNumber = draft.values.tn || (tn.value && !draft.values.task && !draft.values.difficulty);
  const usualTask = byNumber ? (draft.values.tn ? "–" : "Table's TN") : task.value ? `${words(task.value)} (table)` : "Own";
  const usualDifficulty = byNumber || difficulty.value === "base" ? "–" : `${words(difficulty.value)} (table)`;
  const { minimum: min, maximum: max } = shapeOf("roll", "tn");
  const start = answerTo("roller")?.data?.parameters.tn;
  return {
    shown: ["tags", "task", "difficulty", "tn", "fixed"],
    controls: [
      !idle(draft.values).length && control("roll", "tags", draft, { terse: true }),
      !set &&
        h(
          ".row.fields.target",
          { key: "target" },
          choice("task", "tier", usualTask),
          choice("difficulty", "difficulty", usualDifficulty),
          numberField(labelOf("roll", "tn"), draft.values.tn, aim("tn"), { min, max, start }),
        ),
      ["task", "difficulty", "tn"].map((field) => draft.faults.under(field)),
      h(
        ".row.spread",
        { key: "fixed" },
        !call?.fixed && checkbox("Take the fixed result", draft.values.fixed, (on) => draft.set("fixed", on || null)),
        !isGm() && stuntButton(me()),
      ),
    ],
  };
}

export function vitals(name) {
  const { tier, die, damage, stunts, limit } = anyone(name);
  return h(
    ".vitals",
    tier && figure(words(tier), die),
    figure("Damage", limit ? `${damage} of ${limit}` : damage),
    figure("Stunt points", stunts),
  );
}

/** A hit whose damage has still to be rolled. */
export function prompts(name) {
  const { hit } = anyone(name);
  if (!hit) return null;
  const command = commandFor("damage", { name });
  return h(
    ".notice.good.stack.tight",
    { key: `hit ${name}`, role: "group", "aria-label": "Damage" },
    h("b", `${name} has hit ${hit.target}.`),
    h(".row", throwButtons(command, previewOf(`damage ${name}`, command), { label: "Roll damage" })),
  );
}

export const gmPrompts = () => [...Object.keys(table.view.characters), ...Object.keys(table.view.foes)].map(prompts);
export const needsAction = () => anyone(me()).stunts > 0;

function stuntButton(name) {
  return anyone(name).stunts > 0 && formButton("Stunt", "stunt", { name });
}

export function gmButtons(name) {
  return [formButton("Damage", "harm", { name }, { title: `Damage to ${name}` }), anyone(name).damage > 0 && formButton("Heal", "heal", { name }), stuntButton(name)];
}

function foe([name, { down, pool, effect, tn }]) {
  const { weapons } = isGm() ? {} : anyone(me());
  const start = weapons?.length ? { weapon: weapons[0].name } : {};
  const buttons = isGm()
    ? [
        formButton("Attack", "attack", { name }, { title: `${name} attacks`, show: TARGET }),
        gmButtons(name),
        iconButton("more", `Moves for ${name}`, () => openMoveList(name)),
      ]
    : [
        formButton("Attack", "attack", { target: name }, { title: `Attack ${name}`, start, props: { class: "primary" } }),
        formButton("Contest", "contest", { against: name }, { title: `Contest with ${name}` }),
      ];
  return member(
    name,
    [down && h("span.tag.bad", "Down"), pool && h("span.muted.small", `${pool} · hits for ${effect} · target ${tn}`)],
    vitals(name),
    (isGm() || !down) && h(".row.buttons", buttons),
  );
}

export function foesCard() {
  const foes = Object.entries(table.view.foes);
  return card(
    "Foes",
    { tools: isGm() && formButton([icon("plus"), "Foe"], "foe", {}, { props: { class: "quiet" } }) },
    foes.length ? foes.map(foe) : h("p.muted.small", "No foe is in sight."),
  );
}

export function actions(name) {
  const { stunts } = anyone(name);
  return [
    stunts > 0 &&
      card("Stunts", h("p.muted.small", `Points to spend: ${stunts}.`), formButton("Spend stunt points", "stunt", { name }, { props: { class: "primary" } })),
    foesCard(),
  ];
}

export function sheet(name) {
  const { talents, weapons } = anyone(name);
  const row = (die, title, about) => h("li.row.talent", die && h("span.die", picture(die)), h(".grow", h("b", title), h("p.small.muted", about)));
  return [
    card(
      "Talents",
      h("ul.plain.stack.tight", talents.map((each) => row(each.die, each.name, `${words(each.tier)} ${each.kind} · ${each.tags.join(", ") || "no tags"}`))),
    ),
    card(
      "Weapons",
      h("ul.plain.stack.tight", weapons.map((each) => row(null, each.name, [`Damage ${each.effect}`, each.tags.join(", ")].filter(Boolean).join(" · ")))),
      h(".row.buttons", formButton("Add a weapon", "add-weapon", { name }), weapons.length > 0 && formButton("Drop a weapon", "drop-weapon", { name })),
    ),
    notesCard(name),
  ];
}
