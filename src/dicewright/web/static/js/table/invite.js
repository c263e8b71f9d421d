// The GM's view of who may come in: the invitation, each seat's link, and how to revoke them.

import { h } from "../lib/dom.js";
import { onDevice, pageUrl } from "../lib/transport.js";
import { field, openDialog, toast } from "../lib/ui.js";
import { presence } from "./parts.js";
import { asked, call, forget, redraw, table } from "./session.js";

async function copy(event) {
  const input = event.currentTarget.closest(".row").querySelector("input");
  input.select();
  // The clipboard API is missing on plain HTTP.
  const written = await navigator.clipboard?.writeText(input.value).then(() => true, () => false);
  if (written || document.execCommand("copy")) toast("The link is copied.");
  else toast("This browser would not copy the link. It is selected, so copy it yourself.", { bad: true });
}

export function linkBlock(label, { url, qr }) {
  return [
    h("img.qr", { src: qr, alt: `QR code: ${label}` }),
    h(
      ".row.fields",
      h(".grow", field(label, h("input", { value: url, readonly: true }))),
      h("button", { onclick: copy }, "Copy"),
      h("a.button", { href: url, target: "_blank" }, "Open"),
    ),
  ];
}

async function revoke(path, said) {
  try {
    await call(path, { method: "DELETE" });
    toast(said);
  } catch (error) {
    toast(error.message, { bad: true });
  }
  forget("invite");
  redraw();
}

function seatRow([name, link]) {
  const show = () => openDialog(`${name}'s link`, () => [h("p", "Whoever holds this link plays this character."), linkBlock("Player's link", link)]);
  return h(
    "li.row",
    { key: name },
    presence(name),
    h("b.grow", name),
    h("button", { "aria-label": `Show ${name}'s link`, onclick: show }, "Link"),
    h(
      "button",
      {
        "aria-label": `Revoke ${name}'s link`,
        onclick: () => revoke(`/seats?name=${encodeURIComponent(name)}`, `${name} can be claimed again.`),
      },
      "Revoke",
    ),
  );
}

function onThisDevice({ token, seats }) {
  const open = (label, page, own) => h("a.button", { href: pageUrl(page, { token: own }), target: "_blank" }, label);
  return [
    h("p.notice.warn", "This table is on this device alone. Other phones can join only through ", h("code", "dicewright serve"), ": export the campaign from the log, and import it there."),
    h("p", "Add characters under Party, and roll for them from this page. A player's own page can be open in another tab."),
    h(".row.buttons", Object.entries(seats).map(([name, link]) => open(`${name}'s page`, "play", link.token)), open("Take a seat", "join", token)),
  ];
}

export function openInvite() {
  openDialog("Invite players", () => {
    const { data, error } = asked("invite", "/invite", undefined, table.seats);
    if (!data) return h("p.muted", error?.message ?? "Making the link…");
    if (onDevice) return onThisDevice(data);
    return [
      !data.shared && h("p.notice.warn", "This link works on this machine only. To let phones in, start the server with ", h("code", "dicewright serve --lan"), "."),
      linkBlock("Invitation", data),
      Object.keys(data.seats).length > 0 && [h("h3", "Seats"), h("ul.plain.stack.tight", Object.entries(data.seats).map(seatRow))],
      h(
        "details",
        { key: "more" },
        h("summary", "Revoke the invitation, or play from a terminal"),
        h(
          ".stack.tight",
          h("button", { onclick: () => revoke("/invite", "The old invitation no longer works. Seats are kept.") }, "Replace the invitation"),
          h("p.small", "A move made in a terminal shows here at once:"),
          h("pre", `dicewright table show --table "${data.file}"`),
        ),
      ),
    ];
  }).onclose = () => forget("invite");
}
