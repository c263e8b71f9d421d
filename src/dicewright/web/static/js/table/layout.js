// Four panes: side by side on a wide screen, and behind tabs on a phone.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { announce, toast } from "../lib/ui.js";
import { sending, throws } from "./send.js";
import { me, redraw, table } from "./session.js";

let current = null;

export function showPane(id) {
  current = id;
  redraw();
  if (isShown(".tabs")) scrollTo(0, 0);
}

function isShown(selector) {
  return Boolean(document.querySelector(selector)?.getClientRects().length);
}

/** `panes` are { id, label, picture, content, alert }; `first` is the one a phone starts on. */
export function panes(list, first) {
  const open = current ?? first;
  const tab = ({ id, label, picture, alert }) =>
    h(
      "button",
      { "aria-current": id === open ? "page" : null, onclick: () => showPane(id) },
      icon(picture),
      label,
      alert && id !== open && h("span.badge", { role: "img", "aria-label": "needs attention" }),
    );
  return [
    h(
      "main.panes",
      { key: "panes", style: { "--panes": list.length } },
      list.map(({ id, content }) => h(".pane", { key: id, class: [`pane-${id}`, id === open && "open"] }, content)),
    ),
    h("nav.tabs", { key: "tabs", "aria-label": "Parts of the page" }, list.map(tab)),
  ];
}

export function connection() {
  const waiting = sending.pending > 0 ? "Your move will be sent once, when the table is back." : "Trying to reach the table…";
  return h(".offline", { key: "offline", role: "status", hidden: table.online }, !table.online && [h("b", "Offline. "), waiting]);
}

/** Speak every entry, and bring to the eye what would otherwise happen out of sight. */
export function followPlay() {
  const say = (entries) => {
    if (entries.length && !isShown(".log")) toast(entries.map(({ text }) => text).join(" "));
  };
  table.onentries = (entries) => {
    announce(entries.slice(-8).map(({ text }) => text).join(" "));
    const mine = entries.filter((entry) => me() && entry.name === me() && entry.actor !== me());
    if (mine.some(({ kind }) => kind === "call")) showPane("roll");
    else if (!entries.some(({ roll }) => roll)) say(mine.slice(-3));
  };
  sending.onsent = (command, { entries }) => {
    if (!throws(command.command) || !entries.some(({ roll }) => roll)) return say(entries.slice(0, 4));
    showPane("roll");
    document.querySelector(".pane-roll")?.scrollTo(0, 0);
    // The button that was pressed may be gone, so the keyboard goes on from the dice.
    return setTimeout(() => {
      if (!document.querySelector("dialog") && !document.activeElement.matches("input, textarea, select")) {
        document.querySelector(".tray")?.focus({ preventScroll: true });
      }
    }, 150);
  };
}
