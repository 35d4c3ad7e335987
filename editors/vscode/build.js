// Bundles the extension, and gathers the licences that must travel with the bundle.
const fs = require("node:fs");
const esbuild = require("esbuild");

const { metafile } = esbuild.buildSync({
  entryPoints: ["extension.js"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  external: ["vscode"],
  metafile: true,
});

const folders = Object.keys(metafile.inputs).map(
  (file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? "../..",
);
const licences = [...new Set(folders)].map((folder) => {
  const name = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const title = folder.includes("node_modules") ? folder.split("node_modules/").pop() : "agentgit";
  return `${title}\n\n${fs.readFileSync(`${folder}/${name}`, "utf8")}`;
});
fs.writeFileSync("dist/LICENSES.txt", licences.join("\n\n"));
