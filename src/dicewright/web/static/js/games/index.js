// What each game adds to the pages. All have the same parts; a plain table leaves most of them out.

import { table } from "../table/session.js";
import * as echelon from "./echelon.js";
import * as peoplesDie from "./peoples-die.js";
import * as plain from "./plain.js";

const GAMES = { "peoples-die": peoplesDie, echelon, plain };

export const game = () => GAMES[table.view.game];
