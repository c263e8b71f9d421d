// @ts-check
// The script of the game that this table plays. It is fetched once the table has said which.

import { pause } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { staticUrl } from "../lib/transport.js";
import { redraw, table } from "./session.js";

const RETRY_MS = 2000;

/** @typedef {Record<string, any>} Values A command, or the fields of one in the making. */
/** @typedef {import("./fields.js").Draft} Draft */
/** @typedef {unknown} Content What `h` takes as a child: nodes, text, lists of them, or nothing. */

/**
 * What a game adds to the form of one command.
 * @typedef {object} Form
 * @property {string[]} [usual] Fields to show unfolded.
 * @property {string[]} [apart] Fields that `controls` draws.
 * @property {(preview: any) => Content} [controls]
 * @property {(field: string) => Content} [below] What follows a field's control.
 * @property {(command: Values) => Values | null} [previewed] The command whose odds are shown.
 * @property {string} [goal] In place of the game's.
 * @property {() => void} [done] Called once the move is made.
 */

/**
 * The exports of a game's page/index.js. All are optional: with none, every command has a form
 * made from its schema, and characters come from samples and files.
 * @typedef {object} Game
 * @property {(draft: Draft, call: Values | null) => { controls: Content, shown: string[], hint?: string, settled?: boolean }} [roller]
 *   The main controls of a roll. `shown` names their fields, and a `hint` holds the roll back.
 * @property {string[]} [remembers] The roller's fields that outlast a roll.
 * @property {string[]} [rollers] Names besides the table's that the GM may roll under.
 * @property {(name: string) => string | undefined} [outOfAction] Why a character cannot act, said to their player.
 * @property {() => Values} [usualTerms] What a call asks for where the GM has set nothing.
 * @property {(parameters: Values, details: { effect?: string, brief?: boolean }) => unknown[]} [spoken]
 *   The terms of a roll as a table says them aloud. The tray has little room, and asks for them `brief`.
 * @property {string} [stepped] What the `steps` of a preview move, if it has any.
 * @property {string} [goal] What follows the chance of a good outcome: "to hit".
 * @property {(command: Values) => Content} [advice] Goes beside the odds of a roll.
 * @property {Record<string, string>} [titles] Of commands.
 * @property {Record<string, string>} [labels] Of fields.
 * @property {(verb: string, draft: Draft) => Form} [form]
 * @property {(command: Values) => string[]} [idle] Fields with no use just now: not shown, not sent.
 * @property {(command: Values) => string | false} [withoutDice] The button of a roll that throws none.
 * @property {string[]} [inTheTray] Fields of a paused roll that `openRoll` settles.
 * @property {(name: string, roll: Values) => Content} [openRoll] The tray of a roll in progress.
 * @property {(roll: Values) => Content} [remark] Follows the outcome of a roll in the tray.
 * @property {(name: string) => Content} [vitals] Meters for a character or foe.
 * @property {(name: string) => Content} [tags] Beside a character's name.
 * @property {RegExp} [prompted] Matches the effects that the page has a control for, which get no tag.
 * @property {(name: string) => Content} [prompts] What waits for a player's answer.
 * @property {() => Content[]} [gmPrompts]
 * @property {(name: string) => Content} [actions] A player's Act tab.
 * @property {() => boolean} [needsAction]
 * @property {(name: string) => Content} [sheet] A player's Sheet tab.
 * @property {(name: string) => Content} [gmButtons] Under a member of the party.
 * @property {() => Content} [timeButtons]
 * @property {() => Content} [foesCard]
 * @property {() => Content} [storyCard]
 * @property {() => Content} [bank] What the players see of the GM's resources.
 * @property {(sheet: Values, catalog: Values, changed: () => void, report: Values | null) => Content} [builder]
 * @property {(report: Values) => Content} [leftToSpend] Under the builder.
 */

/** @type {Game | null} */
let script = null;
let asked = false;

/** @returns {Game} */
export const game = () => script ?? {};

async function fetchScript() {
  asked = true;
  const url = staticUrl(`js/game-${table.view.game}/index.js`);
  try {
    script = await import(url);
    redraw();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    // A browser never asks twice for a module that failed to arrive, so the page starts afresh.
    do await pause(RETRY_MS);
    while (!table.online);
    location.reload();
  }
}

/**
 * A page that is not drawn until the game's script is there.
 * @param {() => Content} page
 */
export function withGame(page) {
  return () => {
    if (!asked) fetchScript();
    return script ? page() : h("p.page.narrow.muted", "Loading…");
  };
}
