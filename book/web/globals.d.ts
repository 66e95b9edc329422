// tools/site/assets.py gives these their values as it bundles the scripts.

/** Every chapter's exercises, in order. */
declare const OUTLINE: {
  id: string;
  exercises: {
    id: string;
    title: string;
    anchor: string;
    points: number;
    assignments: { page: string; title: string; points: number }[]; // that set it
  }[];
}[];

/** What a download is made from: each chapter's notebook without its cells, and its slots. */
declare const BLANKS: {
  manifest: object;
  notebooks: Record<
    string,
    { frame: object; slots: { key: string; id: string; starter: string }[] }
  >;
};

/** From book/static/course.js. It points a notebook's links at this site's pages. */
declare function withLinksToSite(notebook: object): object;

/** The files of the browser's Python. Each name holds a hash of the contents. */
declare const RUNTIME: {
  worker: string;
  wasm: string;
  stdlib: string;
  archives: string[];
  bytes: number; // of all but the worker
};

declare module "pyodide/pyodide.asm.mjs" {
  const createPyodideModule: import("pyodide").PyodideConfig["createPyodideModule"];
  export default createPyodideModule;
}
