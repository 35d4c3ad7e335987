"""Print the completion script for a shell.

bash  git agent completion bash >> ~/.bashrc
zsh   git agent completion zsh > "${fpath[1]}/_git-agent"
fish  git agent completion fish > ~/.config/fish/conf.d/git-agent.fish
"""

from agentgit.cli.completion import SHELLS
from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser


def configure(parser: Parser) -> None:
    parser.add_argument("shell", choices=list(SHELLS), help=", ".join(SHELLS))


def run(call: Call) -> None:
    script = SHELLS[call.shell].text
    if call.json:
        emit({"shell": call.shell, "script": script})
    else:
        say(*script.splitlines())
