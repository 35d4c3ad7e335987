"""Writes the man page and the completions into the wheel's `share`, beside its `bin`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedFilesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        # Imported late: the package can be found only once its root is on the path.
        from agentgit.cli.completion import SHELLS
        from agentgit.cli.manual import man_page

        self._folder = tempfile.TemporaryDirectory()
        files = {script.place: script.text for script in SHELLS.values()}
        files["man/man1/git-agent.1"] = man_page()
        for place, text in files.items():
            file = Path(self._folder.name, Path(place).name)
            file.write_text(text, encoding="utf-8")
            build_data["shared_data"][str(file)] = f"share/{place}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
