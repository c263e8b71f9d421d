// The log, newest first, and the records that come from it.

import { download, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { card, iconButton, openDialog, toNumber, toast, words } from "../lib/ui.js";
import { isSecret, setSecret } from "./secrecy.js";
import { send } from "./send.js";
import { asked, at, call, forget, isGm, redraw, table } from "./session.js";
import { markedDice, toneOf } from "./tray.js";

const PAGE = 40;
const HEADINGS = new Set(["campaign", "session", "scene", "round"]);
const clock = new Intl.DateTimeFormat([], { timeStyle: "short" });
let shown = PAGE;
let note = "";

function line(entry) {
  const scored = entry.kind === "roll" && entry.roll;
  return h(
    "li.entry",
    {
      key: entry.seq,
      class: [HEADINGS.has(entry.kind) && "heading", entry.undone && "undone", scored && ["scored", toneOf(entry.roll)]].flat(),
      title: `${entry.actor}, ${clock.format(new Date(entry.at))}`,
    },
    scored && markedDice(entry.roll.dice.slice(0, 40), { small: true }),
    h(
      "p",
      entry.secret && [h("span.tag", icon("hidden"), "Secret"), " "],
      ["override", "set"].includes(entry.kind) && [h("span.tag.warn", "GM's ruling"), " "],
      entry.undone && [h("span.tag", "Undone"), " "],
      entry.kind === "note" && h("b", `${entry.actor}: `),
      h("span.text", entry.text),
    ),
  );
}

/** Within a move the order stays, so that a roll comes before what followed from it. */
const newestFirst = (entries) => entries.sort((one, other) => other.move - one.move || one.seq - other.seq);

async function showEarlier() {
  shown += 2 * PAGE;
  if (shown > table.log.length) {
    const before = table.log[0].seq;
    try {
      const { entries } = await call(`/log?gapless=true&before=${before}&last=${2 * PAGE}`);
      if (table.log[0].seq === before) table.log = [...entries, ...table.log];
    } catch (error) {
      toast(error.message, { bad: true });
    }
  }
  redraw();
}

async function writeNote(event) {
  event.preventDefault();
  const text = note;
  if (!text.trim()) return;
  // The box is free for the next note at once, however long this one takes to arrive.
  note = "";
  if (!(await send({ command: "note", text, secret: isSecret("note") }, { again: true }))) note ||= text;
  redraw();
}

export function logCard() {
  const oninput = ({ target }) => ((note = target.value), redraw());
  const secret = isSecret("note");
  const more = table.log.length > shown || table.log[0]?.seq > 1;
  return card(
    "Log",
    { class: "log", tools: [h("button.quiet", { onclick: openLuck }, "Luck"), h("button.quiet", { onclick: openExport }, "Export")] },
    h(
      "form.row",
      { onsubmit: writeNote },
      h("input.grow", { value: note, oninput, maxlength: 1000, placeholder: secret ? "Write a secret note" : "Write a note", "aria-label": "Note" }),
      isGm() && iconButton("hidden", "Keep notes secret", () => setSecret("note", !secret), { "aria-pressed": secret }),
      h("button", { type: "submit", disabled: !note.trim() }, "Note"),
    ),
    h("ol.plain.entries", newestFirst(table.log.slice(-shown)).map(line)),
    more && h("button", { onclick: showEarlier }, "Show earlier"),
  );
}

function openLuck() {
  const player = ({ name, rolls, rolls_totalled: totalled, measures, verdict, text }) =>
    h(
      ".stack.tight",
      h(".row", h("h3", name), h("span.tag", { class: { fair: "good", unusual: "warn" }[verdict] }, words(verdict))),
      h(
        "table",
        h("tr", h("th", "Measure"), h("th.number", "Seen"), h("th.number", "Expected")),
        measures.map(({ label, seen, expected }) =>
          h("tr", h("td", label), h("td.number", String(seen)), h("td.number", toNumber(expected).toFixed(1))),
        ),
      ),
      measures.length > 0 && totalled < rolls && h("p.small.muted", `These totals are of ${totalled} of the ${rolls} rolls.`),
      h("p.small", text),
    );
  openDialog("Luck", () => {
    const { data, error } = asked("luck", "/luck");
    if (!data) return h("p.muted", error?.message ?? "Counting the dice…");
    return data.players.length ? data.players.map(player) : h("p.muted", "Nobody has rolled yet.");
  }).onclose = () => forget("luck");
}

async function save(name, path) {
  try {
    download(name, await (await request(at(path), { token: table.token })).blob());
  } catch (error) {
    toast(error.message, { bad: true });
  }
}

const sheetPath = (name) => `/sheet?name=${encodeURIComponent(name)}`;
const saveSheet = (name) => save(`${name}.toml`, sheetPath(name));

export function sheetButtons(name) {
  return [
    h("button", { onclick: () => saveSheet(name) }, icon("download"), "Character file"),
    h("button", { onclick: () => save(`${name}.html`, `${sheetPath(name)}&form=html`) }, icon("download"), "Sheet to print"),
  ];
}

function openExport() {
  const option = (label, about, onclick) => h("button.option", { onclick }, label, h("small", about));
  const sheets = Object.keys(table.view.characters).filter((name) => isGm() || name === table.view.viewer.character);
  openDialog("Export", () => [
    option("Recap", isGm() ? "The story so far in Markdown, secrets included." : "The story so far, in Markdown.", () => save(`${table.id}.md`, "/recap")),
    isGm() && option("Recap for the players", "The same, without what is hidden.", () => save(`${table.id}-players.md`, "/recap?public=true")),
    option(
      isGm() ? "Whole campaign" : "Log",
      isGm() ? "JSON Lines that any dicewright can import." : "Every entry that you can see, as JSON Lines.",
      () => save(`${table.id}.jsonl`, "/export?gapless=true"),
    ),
    "add" in table.commands && sheets.map((name) => option(`${name}'s character file`, "TOML, with all XP won and spent.", () => saveSheet(name))),
  ]);
}
