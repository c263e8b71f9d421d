// Building a character in a form. The server prices and checks it after every change.

import { api, download, memory } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { checkbox, iconButton, openDialog, segmented, select, stepper, words } from "../lib/ui.js";
import { textField } from "./fields.js";

/** In a `form`, a mend that speaks of the file's keys would not help. */
export function problemList(problems, { form = false } = {}) {
  const line = ({ severity, message, mend }) =>
    h("li.notice.small", { class: severity === "error" ? "bad" : "warn" }, h("b", `${words(severity)}: `), `${message} ${form && mend.includes("`") ? "" : mend}`);
  return h("ul.plain.stack.tight", problems.map(line));
}

/** Controls that edit `holder` in place, and then call `changed`. */
function editors(holder, changed) {
  const set = (key) => (value) => {
    if (value === "" || value == null) delete holder[key];
    else holder[key] = value;
    changed();
  };
  return {
    text: (label, key, props) => textField(label, holder[key], set(key), props),
    one: (label, key, options) => (options.length > 4 ? select : segmented)(label, options, holder[key] ?? options[0], set(key)),
    flag: (label, key) => checkbox(label, holder[key], set(key)),
    count: (label, key, min = 0) => stepper(label, holder[key] ?? min, set(key), { min }),
    /** A list of things, each drawn by `row` with editors of its own. */
    list(title, key, noun, blank, row) {
      const items = holder[key] ?? [];
      const item = (each, index) =>
        h(
          "fieldset.row.fields",
          { "aria-label": `${noun} ${index + 1}` },
          row(editors(each, changed), each),
          iconButton("close", `Remove ${noun} ${index + 1}`, () => set(key)(items.filter((other) => other !== each))),
        );
      const add = () => set(key)([...items, { name: `${noun} ${items.length + 1}`, ...blank }]);
      return h(
        "section.stack.tight",
        h(".row.spread", h("h3", title), h("button", { onclick: add, "aria-label": `Add ${noun}` }, icon("plus"), noun)),
        items.map(item),
      );
    },
  };
}

const named = (edit) => h(".grow.wide", edit.text("Name", "name"));

/** Ratings above the starting build are bought, and go in the ledger. */
function raises(sheet, prices, changed) {
  const ledger = sheet.ledger ?? [];
  const write = (next) => ((sheet.ledger = next), changed());
  const bought = (entry) =>
    h("button.chip", { "aria-label": `Take back a raise of ${words(entry.raise)}`, onclick: () => write(ledger.filter((other) => other !== entry)) }, `${words(entry.raise)} +1`, icon("close"));
  const offers = prices.filter(({ kind }) => kind === "rating").map(({ what, label, cost }) => [what, `${label}, for ${cost} XP`]);
  return h(
    "section.stack.tight",
    select("Raise with XP", [[null, "Choose an attribute or a skill"], ...offers], null, (what) => what && write([...ledger, { raise: what }])),
    h(".row.chips", ledger.map(bought)),
  );
}

function peoplesDieForm(sheet, catalog, changed, report) {
  const edit = editors(sheet, changed);
  const ratings = (title, key, about) =>
    h(
      "section.stack.tight",
      h("h3", title),
      h("p.muted.small", about),
      h(".grid.ratings", catalog[key].map((name) => editors(sheet[key], changed).count(words(name), name))),
    );
  const talent = ({ name, cost, summary }) => {
    const held = sheet.talents.includes(name);
    const onclick = () => {
      sheet.talents = held ? sheet.talents.filter((each) => each !== name) : [...sheet.talents, name];
      changed();
    };
    return h("button.option", { "aria-pressed": held, onclick }, `${name} · ${cost} XP`, h("small", summary));
  };
  return [
    ratings("Attributes", "attributes", `Share out ${catalog.array.join(", ")}.`),
    ratings("Skills", "skills", `Share out ${catalog.skill_points} points, at most ${catalog.skill_cap} in a skill.`),
    raises(sheet, report?.prices ?? [], changed),
    h("section.stack.tight", h("h3", "Talents"), h(".grid", catalog.talents.map(talent))),
    h(".row.fields", edit.one("Armor", "armor", catalog.armor), edit.one("Shield", "shield", catalog.shields)),
    edit.list("Weapons", "weapons", "Weapon", { weight: catalog.weights[0] }, (own) => [
      named(own),
      own.one("Weight", "weight", catalog.weights),
      own.one("Kind", "kind", catalog.weapon_kinds),
      own.flag("Mastered", "mastered"),
    ]),
    edit.list("Bonds", "bonds", "Bond", {}, (own) => h(".grow", own.text("With whom", "name"))),
    edit.list("Complications", "complications", "Complication", {}, (own) => h(".grow", own.text("Name", "name"))),
    edit.list("Assets", "assets", "Asset", {}, (own) => [named(own), own.one("Size", "size", catalog.asset_sizes)]),
    edit.list("Followers", "followers", "Follower", {}, (own) => [named(own), own.count("Cap", "cap", 1)]),
    edit.text("Patron", "patron", { help: "For those who serve one." }),
  ];
}

function echelonForm(sheet, { tiers, kinds }, changed) {
  const edit = editors(sheet, changed);
  const tags = (own) => h(".grow.wide", own.text("Tags", "tags", { placeholder: "axe, mounted" }));
  const properties = (weapon) => {
    const choose = (text) => {
      const pairs = text.split(",").map((part) => /^\s*(.+?)\s+(\S+)\s*$/.exec(part)?.slice(1) ?? [part.trim(), ""]);
      weapon.properties = Object.fromEntries(pairs.filter(([name]) => name));
      changed();
    };
    const text = Object.entries(weapon.properties ?? {}).map((pair) => pair.join(" ")).join(", ");
    return h(".grow.wide", textField("Properties", text, () => {}, { placeholder: "wounding d12", onchange: (e) => choose(e.target.value) }));
  };
  return [
    edit.one("Tier", "tier", tiers),
    edit.flag("Use the alternate dice", "alternate"),
    edit.list("Talents", "talents", "Talent", { kind: kinds[0], tier: sheet.tier }, (own) => [
      named(own),
      own.one("Kind", "kind", kinds),
      own.one("Tier", "tier", tiers),
      tags(own),
    ]),
    edit.list("Weapons", "weapons", "Weapon", { die: "d6" }, (own, weapon) => [named(own), own.text("Die", "die", { size: 4 }), tags(own), properties(weapon)]),
  ];
}

export function openBuilder(catalog, seat) {
  // Kept in the browser, so that a closed dialog or a sleeping phone loses no work.
  const slot = `builder.${catalog.game}`;
  const sheet = memory.get(slot, structuredClone(catalog.blank));
  const form = catalog.game === "echelon" ? echelonForm : peoplesDieForm;
  let report = null;
  let fault = null;
  let checking = null;
  const check = async () => {
    checking?.abort();
    const mine = (checking = new AbortController());
    dialog.update();
    try {
      report = await api("/characters/check", { body: { character: { name: "Nameless", ...sheet } }, signal: mine.signal });
      fault = null;
    } catch (error) {
      fault = error.message;
    }
    if (checking === mine) checking = null;
    if (!checking) dialog.update();
  };
  const changed = () => (memory.set(slot, sheet), check());
  const body = ({ close }) => {
    const disabled = !sheet.name || !report || Boolean(fault || checking);
    const seated = () => (memory.set(slot, null), close());
    return [
      editors(sheet, changed).text("Character's name", "name", { maxlength: 100 }),
      form(sheet, catalog, changed, report),
      editors(sheet, changed).text("Notes", "notes"),
      h(
        ".dock",
        { key: "dock" },
        h(
          ".stack.tight",
          { role: "status" },
          report?.xp && h(".row.spread", h("b", `${report.xp.banked} of ${report.xp.total} XP left`), h("b", `Skill points left: ${report.skill_points_left}`)),
          h(".problems", { tabindex: 0 }, fault && !checking ? h("p.notice.bad.small", fault) : problemList(report?.problems ?? [], { form: true })),
        ),
        h(
          ".row",
          h("button.primary.grow", { disabled, onclick: () => seat(report.text, seated) }, sheet.name ? `Seat ${sheet.name}` : "Give them a name"),
          h("button", { disabled, onclick: () => download(`${sheet.name}.toml`, report.text) }, icon("download"), "File"),
        ),
      ),
    ];
  };
  const dialog = openDialog("Build a character", body, { wide: true });
  check();
}
