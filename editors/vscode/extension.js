// Starts `git-agent lsp`, which does all the work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("agentgit");
  const command = settings.get("path");
  const options = {
    documentSelector: [{ scheme: "file" }],
    initializationOptions: { marks: settings.get("marks") },
    middleware: { provideCodeLenses: clickableLenses },
  };
  client = new LanguageClient("agentgit", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Install agentgit with its lsp extra, or set agentgit.path.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.dispose();
}

async function restart() {
  await stop();
  await start();
}

// The protocol cannot open a hover, so the server's lenses are only text.
async function clickableLenses(document, token, next) {
  const lenses = await next(document, token);
  for (const lens of lenses ?? []) {
    const { title } = lens.command;
    lens.command = { title, command: "agentgit.explain", arguments: [lens.range.start] };
  }
  return lenses;
}

function explain(editor, _edit, position) {
  editor.selection = new vscode.Selection(position, position);
  vscode.commands.executeCommand("editor.action.showHover");
}

async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("agentgit.restart", restart),
    vscode.commands.registerTextEditorCommand("agentgit.explain", explain),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("agentgit")) restart();
    }),
  );
  await start();
}

module.exports = { activate, deactivate: stop };
