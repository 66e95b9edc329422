// Turns each SVG file in a folder into a PNG file: node rasterise.mjs FOLDER FONT...

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { initWasm, Resvg } from "@resvg/resvg-wasm";

const [folder, ...fonts] = process.argv.slice(2);
await initWasm(readFileSync("node_modules/@resvg/resvg-wasm/index_bg.wasm"));
const font = { fontBuffers: fonts.map((path) => readFileSync(path)) };
for (const name of readdirSync(folder).filter((each) => each.endsWith(".svg"))) {
  const path = join(folder, name);
  try {
    const image = new Resvg(readFileSync(path), { font }).render();
    writeFileSync(path.replace(/svg$/, "png"), image.asPng());
  } catch (cause) {
    throw new Error(`Could not draw the preview picture ${name}`, { cause });
  }
  rmSync(path);
}
