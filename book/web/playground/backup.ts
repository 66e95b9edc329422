// The selected cell's backup, term by term, on each board.

import { element } from "../page";
import { DIRECTIONS } from "./board";
import { div } from "./controls";
import { ownBoard } from "./own-code";
import { replyToDraw } from "./solver";
import { subscribe } from "./state";
import type { Backup, BoardData, Reply } from "./types";

function actionRow({ arrow, terms, total, used }: Backup["actions"][number]): HTMLElement {
  const { word, symbol = "" } = DIRECTIONS[arrow] ?? {};
  const sum = terms.flatMap((term, i) => [element("span", {}, i ? `+ ${term}` : term), " "]);
  return element(
    "tr",
    { className: used ? "dp-used" : "" },
    element("th", { scope: "row", ariaLabel: word }, symbol),
    element("td", {}, ...sum),
    element("td", {}, `= ${total}`),
  );
}

function section({ title, backup }: BoardData, isRace: boolean): HTMLElement {
  const { heading, result = "", actions = [] } = backup ?? {};
  const key = element("caption", {}, "Each term is chance × (reward + γ × next value).");
  const table = element("table", { hidden: !actions.length }, key, ...actions.map(actionRow));
  const label = element("b", {}, isRace ? `${title}. ${heading}. ` : `${heading}. `);
  return div("", element("p", {}, label, result), table);
}

export function backupPanel(): HTMLElement {
  const panel = div("dp-backup dp-fades");
  let drawn: Reply | undefined;
  subscribe(() => {
    panel.hidden = Boolean(ownBoard()); // its values are not those on the board
    const reply = replyToDraw();
    if (!reply || reply === drawn) return;
    drawn = reply;
    panel.replaceChildren(
      ...reply.boards.map((board) => section(board, reply.boards.length > 1)),
      div("dp-aside-note", "To see another cell's backup, click it with the Inspect brush."),
    );
  });
  return panel;
}
