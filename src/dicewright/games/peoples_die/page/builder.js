// @ts-check
// The form that builds a character of The People's Die.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { chip, select, words } from "../lib/ui.js";
import { editors, named } from "../table/builder.js";
import { table } from "../table/session.js";

/** @typedef {import("../table/game.js").Values} Values */
/** @typedef {ReturnType<typeof editors>} Editors */

/**
 * Ratings above the starting build are bought, and go in the ledger.
 * @param {Values} sheet
 * @param {Values[]} prices
 * @param {() => void} changed
 */
function raises(sheet, prices, changed) {
  /** @type {Values[]} */
  const ledger = sheet.ledger ?? [];
  /** @param {Values[]} next */
  const write = (next) => {
    sheet.ledger = next;
    changed();
  };
  const bought = ledger.map((entry) =>
    h(
      "button.chip",
      { "aria-label": `Take back a raise of ${words(entry.raise)}`, onclick: () => write(ledger.filter((other) => other !== entry)) },
      `${words(entry.raise)} +1`,
      icon("close"),
    ),
  );
  const offers = prices.filter(({ kind }) => kind === "rating").map(({ what, label, cost }) => [what, `${label}, for ${cost} XP`]);
  /** @param {string | null} what */
  const buy = (what) => what && write([...ledger, { raise: what }]);
  return h("section.stack.tight", select("Raise with XP", [[null, "Choose an attribute or a skill"], ...offers], null, buy), h(".row.chips", bought));
}

/**
 * Those at the table, so that a Bond can name one with a tap.
 * @param {Values} bond
 * @param {() => void} changed
 */
function allies(bond, changed) {
  return Object.keys(table.view.characters).map((name) =>
    chip(name, bond.name === name, () => {
      bond.name = name;
      changed();
    }),
  );
}

/** @type {import("../table/game.js").Game["builder"]} */
export const builder = (sheet, catalog, changed, report) => {
  const edit = editors(sheet, changed);
  /** @type {(title: string, key: string, about: string) => unknown} */
  const ratings = (title, key, about) =>
    h(
      "section.stack.tight",
      h("h3", title),
      h("p.muted.small", about),
      h(
        ".grid.ratings",
        catalog[key].map((/** @type {string} */ name) => editors(sheet[key], changed).count(words(name), name)),
      ),
    );
  /** @param {Values} talent */
  const talent = ({ name, cost, summary }) => {
    /** @type {string[]} */
    const known = sheet.talents;
    const onclick = () => {
      sheet.talents = known.includes(name) ? known.filter((each) => each !== name) : [...known, name];
      changed();
    };
    return h("button.option", { "aria-pressed": known.includes(name), onclick }, `${name} · ${cost} XP`, h("small", summary));
  };
  /** @type {Record<string, (own: Editors, item: Values) => unknown>} */
  const rows = {
    weapon: (own) => [
      named(own),
      own.one("Weight", "weight", catalog.weights),
      own.one("Kind", "kind", catalog.weapon_kinds),
      own.flag("Mastered", "mastered"),
    ],
    bond: (own, bond) => [h(".grow", own.text("With whom", "name")), h(".row.chips", allies(bond, changed))],
    complication: (own) => h(".grow", own.text("Name", "name")),
    asset: (own) => [named(own), own.one("Size", "size", Object.keys(catalog.asset_costs))],
    follower: (own) => [named(own), own.count("Cap", "cap", 1)],
  };
  return [
    ratings("Attributes", "attributes", `Share out ${catalog.array.join(", ")}.`),
    ratings("Skills", "skills", `Share out ${catalog.skill_points} points, at most ${catalog.skill_cap} in a skill.`),
    raises(sheet, report?.prices ?? [], changed),
    h("section.stack.tight", h("h3", "Talents"), h(".grid", catalog.talents.map(talent))),
    h(".row.fields", edit.one("Armor", "armor", catalog.armor), edit.one("Shield", "shield", catalog.shields)),
    edit.list("Weapons", "weapons", "Weapon", { weight: catalog.weights[0] }, rows.weapon),
    edit.list("Bonds", "bonds", "Bond", {}, rows.bond),
    edit.list("Complications", "complications", "Complication", {}, rows.complication),
    edit.list("Assets", "assets", "Asset", {}, rows.asset),
    edit.list("Followers", "followers", "Follower", {}, rows.follower),
    edit.text("Patron", "patron", { help: "For those who serve one." }),
  ];
};

/** @param {Values} report */
export function leftToSpend({ xp, skill_points_left: points }) {
  return h(".row.spread", h("b", `${xp.banked} of ${xp.total} XP left`), h("b", `Skill points left: ${points}`));
}
