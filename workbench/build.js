// Builds the files that the wheel carries: node build.js [FOLDER]
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const folder = process.argv[2] ?? "../hwr/server/static";
buildSync({
  entryPoints: { workbench: "src/main.tsx" },
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome110", "firefox115", "safari16"],
  legalComments: "none",
});
for (const file of ["src/index.html", "src/icon.svg", "../examples/page.png"]) {
  copyFileSync(file, `${folder}/${file.split("/").pop()}`);
}
// The exported website has the same viewer, as a plain script that also runs from the disk.
const viewer = readFileSync("node_modules/openseadragon/build/openseadragon/openseadragon.min.js");
const licence = readFileSync("node_modules/openseadragon/LICENSE.txt");
writeFileSync(
  "../hwr/editions/assets/openseadragon.min.js",
  `/*\n${licence}*/\n${String(viewer).replace(/^\/\/# sourceMappingURL.*/m, "")}`,
);
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const licences = Object.keys(dependencies).map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((n) => n.startsWith("LICENSE"));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
});
writeFileSync(`${folder}/licences.txt`, licences.join("\n\n"));
