// The script of the playground. It lays out the parts, which all follow the one state.

import { button, element } from "../page";
import { backupPanel } from "./backup";
import { Board } from "./board";
import { brushBar, brushHint } from "./brushes";
import { choice, div, radioGroup, setText } from "./controls";
import { shapeOf } from "./edits";
import { acceptInput } from "./input";
import { ownBoard, ownCodePanel } from "./own-code";
import { robot } from "./robot";
import { challengePanel, replaceSceneLists, sceneMenu, sceneNote } from "./scenes";
import { settings } from "./settings";
import { sharing } from "./sharing";
import { currentReply, isExact, keepUp, replyToDraw } from "./solver";
import * as store from "./state";
import { statusPanel } from "./status";
import { type Reply, TABS, type View } from "./types";
import { transport, watchPanel } from "./watch";

const STALE_AFTER = 300; // milliseconds

function historyButtons(): HTMLElement[] {
  const restart = () => {
    const first = store.currentScene()?.state;
    if (first) store.edit(first.world, first.view);
  };
  const undo = button("Undo", store.undo, "dp-quiet");
  const redo = button("Redo", store.redo, "dp-quiet");
  const reset = button("Reset", restart, "dp-quiet");
  store.subscribe(() => {
    undo.ariaDisabled = String(!store.canUndo());
    redo.ariaDisabled = String(!store.canRedo());
    reset.hidden = !store.currentScene();
  });
  addEventListener(
    "keydown",
    (event) => {
      const isTyping = (event.target as Element).matches("textarea, [type=number], [type=search]");
      if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      (event.shiftKey ? store.redo : store.undo)();
    },
    { capture: true },
  );
  return [undo, redo, reset];
}

function boards(main: Board): HTMLElement {
  const rival = new Board(false);
  const both = div("dp-boards", main.element, rival.element);
  store.subscribe(() => {
    const { world, view } = store.state;
    const { rows, columns } = shapeOf(world);
    const isRace = view.tab === "watch" && ![view.method, ""].includes(view.rival);
    const [first, second] = replyToDraw()?.boards ?? [];
    both.dataset.layout = !isRace ? "one" : columns > 1.5 * rows ? "stacked" : "side-by-side";
    main.draw(world, ownBoard() ?? first, view.tab === "policy");
    main.grid.ariaBusy = String(!isExact());
    rival.element.hidden = !isRace;
    if (isRace) rival.draw(world, second, false);
    rival.cells.forEach((cell, s) => {
      cell.onclick = () => store.select(s);
      cell.ariaSelected = s === store.selected ? "true" : null;
    });
  });
  return both;
}

function tabs(): HTMLElement {
  const words = (text: string) => element("p", {}, text);
  const clear = button("Clear your arrows", () => store.edit({ arrows: "" }));
  const panels: Record<View["tab"], HTMLElement> = {
    optimum: words("Brighter cells are worth more, and arrows show every best move."),
    watch: watchPanel(),
    policy: div("", words("Your arrows are orange. The others stay as in the solution."), clear),
    code: ownCodePanel(),
  };
  const choices = (Object.keys(TABS) as View["tab"][]).map((tab) => {
    const isChosen = () => store.state.view.tab === tab;
    store.subscribe(() => panels[tab].toggleAttribute("hidden", !isChosen()));
    return choice("tab", isChosen, () => store.edit({}, { tab }), TABS[tab]);
  });
  return div("dp-modes", radioGroup("dp-tabs", "Show", choices), ...Object.values(panels));
}

/** Numbers that are out of date go, unless new ones come before the eye would notice. */
function fadeWhenStale(root: HTMLElement): void {
  let timer = 0;
  let drawn: Reply | undefined;
  store.subscribe(() => {
    const [isCurrent, reply] = [Boolean(currentReply()), replyToDraw()];
    if (isCurrent || reply !== drawn) {
      clearTimeout(timer);
      timer = 0;
      root.classList.remove("dp-stale");
    }
    drawn = reply;
    if (!isCurrent) timer ||= setTimeout(() => root.classList.add("dp-stale"), STALE_AFTER);
  });
}

function goLive(root: HTMLElement): void {
  const board = new Board(true);
  const drawn = boards(board);
  acceptInput(board);
  const share = sharing();
  const alert = element("p", { className: "dp-warning", role: "alert" });
  const stage = div("dp-stage", brushBar(), brushHint(), drawn, challengePanel());
  const [side, below, backup] = [div("dp-side", settings(), tabs()), div(""), backupPanel()];
  stage.append(transport(), statusPanel(), robot(board));
  root.replaceChildren(
    alert,
    div("dp-top", sceneMenu(), ...historyButtons()),
    sceneNote(),
    stage,
    side,
    below,
    div("dp-share", ...share.buttons, share.report),
  );
  root.className = "dp-playground tex2jax_ignore";
  for (const [name, colour] of Object.entries(PLAYGROUND.colours)) {
    root.parentElement?.style.setProperty(`--${name}`, colour);
  }
  // The theme would turn the page on an arrow key.
  root.addEventListener(
    "keydown",
    (event) => event.key.startsWith("Arrow") && event.stopPropagation(),
  );
  store.subscribe(() => {
    setText(alert, store.linkError);
    const home = store.state.view.tab === "watch" ? below : side; // the chart fills the side
    if (backup.parentElement !== home) home.append(backup);
  });
  fadeWhenStale(root);
  replaceSceneLists();
  addEventListener("hashchange", store.followAddress);
  store.followAddress();
  store.subscribe(keepUp);
  store.notify();
}

goLive(document.getElementById("dp-playground") as HTMLElement);
