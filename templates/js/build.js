// Builds templates/static. Everything imported with import() becomes a chunk that loads on demand.
import { readdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const OUT = "templates/static";
const own = ["js/site.js", "js/workbench.js", "css/site.css", "css/icon.svg"];
const others = readdirSync("templates", { recursive: true }).filter((path) =>
  /^(teach|courses)\/[^/]+\.(js|css)$/.test(path),
);

const { metafile } = await build({
  entryPoints: [...own, ...others].map((path) => `templates/${path}`),
  outbase: "templates",
  outdir: OUT,
  chunkNames: "js/[name]-[hash]",
  assetNames: "fonts/[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  format: "esm",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  logLevel: "warning",
});

const written = new Set(Object.keys(metafile.outputs).map((path) => resolve(path)));
for (const entry of readdirSync(OUT, { recursive: true, withFileTypes: true })) {
  const path = resolve(entry.parentPath ?? entry.path, entry.name);
  if (entry.isFile() && !written.has(path)) rmSync(path);
}
