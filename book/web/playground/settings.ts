// The sliders, and the size of the grid.

import { element } from "../page";
import { div, numberField } from "./controls";
import { resized, shapeOf } from "./edits";
import { change, commit, currentScene, edit, state, subscribe } from "./state";
import type { Setting } from "./types";

/** A challenge's one slider moves in here, to be beside its verdict. */
export const challengeSlider = div("");

/** The slider covers the usual values, and the field beside it takes any that is allowed. */
export function slider(name: Setting, label: string, usual: [number, number, number]): HTMLElement {
  const [min, max, step] = usual.map(String);
  const range = element("input", { type: "range", min, max, step, onchange: commit });
  range.oninput = () => change({ [name]: range.valueAsNumber });
  const field = numberField(
    `${label}, as a number`,
    () => state.world[name],
    (value) => edit({ [name]: value }),
    () => PLAYGROUND.ranges[name],
    name === "k",
  );
  const row = div("dp-setting", element("label", {}, element("span", {}, label), range), field);
  const usualPlace = div("");
  subscribe(() => {
    const free = currentScene()?.free;
    range.value = String(state.world[name]);
    range.disabled = field.disabled = Boolean(free) && free !== name;
    const place = free === name ? challengeSlider : usualPlace;
    if (row.parentElement !== place) place.append(row);
  });
  return usualPlace;
}

function sizeFields(): HTMLElement {
  const fields = (["rows", "columns"] as const).map((side) => {
    const resize = (count: number) => {
      const shape = { ...shapeOf(state.world), [side]: count };
      edit(resized(state.world, shape.rows, shape.columns));
    };
    const get = () => shapeOf(state.world)[side];
    const field = numberField(side, get, resize, () => [1, PLAYGROUND.maxSide], true);
    subscribe(() => field.toggleAttribute("disabled", Boolean(currentScene()?.free)));
    return element("label", {}, field, side);
  });
  return div("dp-size", element("span", {}, "Size"), ...fields);
}

export function settings(): HTMLElement {
  return div(
    "dp-settings",
    slider("gamma", "Discount γ", [0, 1, 0.01]),
    slider("slip", "Slip", [0, 1, 0.01]),
    slider("cost", "Step cost", [0, 5, 0.05]),
    sizeFields(),
  );
}
