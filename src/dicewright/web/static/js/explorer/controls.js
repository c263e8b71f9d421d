// What is being asked: the ruleset, the pool, the parameters and the rule file's text.

import { download, readFile } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, checkbox, chip, field, fileButton, iconButton, segmented, select, words } from "../lib/ui.js";

export function textField(label, value, choose, { help, ...props } = {}) {
  const oninput = ({ target }) => choose(target.value.trim() ? target.value : null);
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return field(label, h("input", { ...plain, value: value ?? "", oninput, ...props }), help);
}

export function rulesetCard({ state, rulesets, rules, pick, change }) {
  const known = rulesets.some(({ id }) => id === state.ruleset);
  const options = [...rulesets.map(({ id, name }) => [id, name]), ["", "Dice notation"]];
  const typed = (text) => (known ? text && pick(text) : change({ ruleset: text ?? "" }, { typing: true }));
  return card(
    "Dice",
    select("Ruleset", options, known ? state.ruleset : "", (id) => pick(id || "4d6kh3")),
    textField("Or notation", known ? null : state.ruleset, typed, { placeholder: "4d6kh3" }),
    rules?.description && h("p.muted.small", rules.description),
  );
}

export function rollCard({ state, rules, pool, derived, onePool, change }) {
  if (!rules || !(onePool || rules.parameters.length)) return null;
  const type = (key) => (text) => change({ [key]: text }, { typing: true });
  const names = [...rules.tallies, ...rules.outcomes].join(", ");
  return card(
    "Roll",
    onePool && rules.pool && poolField(rules, pool, state.pool, change),
    rules.parameters.map((parameter) => parameterField(parameter, state, rules, derived, change)),
    onePool && [
      rules.contest && textField("Versus", state.versus, type("versus"), { placeholder: "An opponent's pool" }),
      textField("Condition", state.where, type("where"), {
        placeholder: `${rules.tallies[0] ?? "dice"} >= 2`,
        help: `Its chance is added to the odds. It can use ${names}.`,
      }),
    ],
  );
}

function poolField({ die, pool: limits }, pool, typed, change) {
  const choose = (value) => change({ pool: String(value) });
  if (!die) {
    return h(
      ".stack.tight",
      { key: "dice" },
      textField("Pool", typed, (text) => change({ pool: text }, { typing: true }), { placeholder: pool }),
      h(".row", limits.usual.map((each) => chip(each, each === pool, () => choose(each)))),
    );
  }
  const usual = Number.parseInt(limits.usual.at(-1)) || 0;
  const reach = Math.min(limits.max, Math.max(20, usual, Number.parseInt(pool) || 0));
  return h(
    ".stack.tight",
    { key: "count" },
    numberField("Pool", Number.parseInt(pool), choose, { ...limits, help: `How many ${die}` }),
    h("input", {
      type: "range",
      "aria-label": "Pool slider",
      min: limits.min,
      max: reach,
      value: String(Number.parseInt(pool)),
      oninput: ({ target }) => choose(target.value),
    }),
  );
}

/** A number to step or to type. */
function numberField(label, value, choose, { min, max, help, reset }) {
  const now = Number.parseInt(value) || 0;
  const step = (by, picture, verb) =>
    iconButton(picture, `${verb} ${label}`, () => choose(now + by), {
      disabled: now + by < (min ?? -Infinity) || now + by > (max ?? Infinity),
    });
  const oninput = ({ target }) => target.value !== "" && choose(target.value);
  return h(
    ".setting",
    h("div", h("span.label", { "aria-hidden": true }, label), help && h("small", help)),
    reset && h("button.quiet.small", { onclick: reset, "aria-label": `Let the rules set ${label}` }, "Auto"),
    h(
      ".stepper",
      step(-1, "minus", "Lower"),
      h("input", { type: "number", "aria-label": label, value: String(value ?? ""), oninput }),
      step(1, "plus", "Raise"),
    ),
  );
}

function parameterField(parameter, state, rules, derived, change) {
  const { name, kind, choices, help } = parameter;
  const clashes = rules.parameters
    .filter((other) => other.excludes.includes(name) || parameter.excludes.includes(other.name))
    .map((other) => other.name);
  const choose = (value) => {
    const kept = Object.entries(state.parameters).filter(([key]) => key !== name && !clashes.includes(key));
    const own = value === null || String(value) === String(parameter.default) ? [] : [[name, String(value)]];
    change({ parameters: Object.fromEntries([...kept, ...own]) });
  };
  const given = Object.hasOwn(state.parameters, name) ? state.parameters[name] : null;
  const value = given ?? parameter.default;
  const label = words(name);
  if (kind === "flag") return checkbox(label, String(value) === "true", choose, help);
  if (kind === "number") {
    const reset = parameter.default === null && given !== null && (() => choose(null));
    return numberField(label, value ?? derived[name], choose, { ...parameter, reset });
  }
  if (parameter.default !== null && choices.length <= 3) return segmented(label, choices, value, choose);
  return select(label, [...(parameter.default === null ? [[null, "Auto"]] : []), ...choices], value, choose, help);
}

/** `fault` is the server's error, if the text cannot be read. */
export function editorCard({ state, original, fault, change, compare, wide, widen }) {
  const text = state.text ?? original;
  if (text == null) return null;
  const edit = (next, options) => change({ text: next === original ? null : next }, options);
  const lines = text.split("\n");
  const size = { rows: lines.length + 1, cols: lines.reduce((most, line) => Math.max(most, line.length), 40) + 2 };
  return card(
    "Rule file",
    {
      class: "editor",
      tools: [
        state.text !== null && h("span.tag.warn", "Edited"),
        h("button.quiet.widen", { onclick: widen }, wide ? "Narrow" : "Widen"),
      ],
    },
    h(
      ".source",
      h(
        ".gutter",
        { "aria-hidden": true },
        lines.map((_, index) => h("div", { class: fault?.line === index + 1 && "at-fault" }, String(index + 1))),
      ),
      h("textarea", {
        ...size,
        "aria-label": "Rule file text",
        "aria-invalid": Boolean(fault),
        wrap: "off",
        spellcheck: "false",
        autocapitalize: "off",
        value: text,
        oninput: ({ target }) => edit(target.value, { typing: true }),
      }),
    ),
    fault &&
      h(
        ".notice.bad.fault",
        { role: "alert" },
        fault.line && h("button.small", { onclick: () => goToLine(fault.line) }, `Line ${fault.line}`),
        h("span.mono", fault.message),
      ),
    h(
      ".row.actions",
      state.text !== null && h("button.primary", { onclick: compare }, "Compare with the original"),
      state.text !== null && h("button", { onclick: () => edit(original, { step: true }) }, "Undo all edits"),
      fileButton("Open", ".toml,text/plain", async (file) => edit(await readFile(file), { step: true })),
      h("button", { onclick: () => download(`${fileStem(state)}.toml`, text) }, "Download rule file"),
    ),
  );
}

export const fileStem = ({ ruleset, text }) => ruleset.replaceAll(/[^\w-]+/g, "_") + (text === null ? "" : "-edited");

function goToLine(line) {
  const area = document.querySelector(".source textarea");
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  document.querySelector(".at-fault")?.scrollIntoView({ block: "center" });
}
