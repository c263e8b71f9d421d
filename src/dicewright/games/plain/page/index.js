// Any other ruleset: a pool, its parameters, and nothing more.

import { h } from "../lib/dom.js";
import { chip, words } from "../lib/ui.js";
import { numberField, parameterFields, textField } from "../table/fields.js";
import { table } from "../table/session.js";

export { openRoll, stepsTaken as remark } from "./open-roll.js";
export const remembers = ["pool", "parameters"];
export const rollers = ["GM"];

const MOST_CHIPS = 12;
const MOST_SPOKEN = 3;

/** Those that are not the table's usual ones. */
export function spoken(parameters) {
  const said = ([name, value]) => (value === true ? words(name) : `${words(name)} ${value === false ? "off" : value}`);
  const unusual = Object.entries(parameters).filter(([name, value]) => value !== table.view.parameters[name]?.value);
  const all = unusual.map(said);
  return all.length > MOST_SPOKEN ? [...all.slice(0, MOST_SPOKEN - 1), `${all.length - MOST_SPOKEN + 1} more`] : all;
}

export function roller(draft, call) {
  const { pool, parameters = {} } = draft.values;
  const { die, pool: rule } = table.view;
  const pooled = rule && !rule.optional;
  const called = Object.entries(table.view.parameters).map(([name, each]) => [
    name,
    { ...each, value: call?.parameters?.[name] ?? each.value },
  ]);
  // A push is decided after the throw, so it has no box unless the GM has settled it.
  const offered = called.filter(([name, { value }]) => value || draft.values.secret || !table.view.asked_in_play.includes(name));
  const setPool = (next) => draft.set("pool", next === null ? null : String(next));
  const counted = () =>
    numberField(`Pool (${die})`, pool && Number(pool), setPool, { min: 0, from: 0, help: "How many dice", start: Number.parseInt(call?.pool, 10) || null });
  const usual = (each) => chip(each, each === pool, () => setPool(each));
  const named = () => [
    textField("Pool", pool, setPool, { placeholder: call?.pool ?? rule.usual[0] }),
    !call?.pool && h(".row.chips", { role: "group", "aria-label": "Usual dice" }, rule.usual.slice(0, MOST_CHIPS).map(usual)),
  ];
  return {
    shown: ["pool", "parameters"],
    controls: [
      pooled && (die ? counted() : named()),
      draft.faults.under("pool"),
      h(".stack.tight", parameterFields(Object.fromEntries(offered), parameters, (next) => draft.set("parameters", next), draft.faults)),
    ],
    hint: pooled && !pool && !call?.pool && "Choose a pool to see its odds.",
  };
}
