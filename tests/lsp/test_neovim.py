"""A real headless Neovim, set up with the very lines that the docs give."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NVIM = ROOT / ".tools/nvim/bin/nvim"


@pytest.mark.skipif(not NVIM.exists(), reason="needs Neovim: run `make tools`")
def test_neovim_shows_confirms_and_records_reasons(desk, tmp_path):
    line = "    return gateway.charge(order, retries=3)  # 再試行 💳"
    desk.commit({"pay.py": f"def charge(order):\n{line}\n\nFEE = fee_of_the_gateway()\n"})
    desk.note("decision", "Retry three times", "--at", "pay.py:2")
    (setup,) = re.findall(r"(?ms)^```lua\n(.*?)^```$", (ROOT / "docs/editors.md").read_text())
    (tmp_path / "init.lua").write_text(setup)
    script = Path(__file__).with_name("drive_neovim.lua")
    done = desk.clone.run(NVIM, "--headless", "-n", "-u", tmp_path / "init.lua", "-l", script)

    seen = json.loads(done.stdout)
    assert seen["hint"] == ["decision: Retry three times", 1, len(line.encode())]
    assert "Rationale: it is cheap" in seen["hover"]
    assert seen["diagnostic"] == [2, 4, len(line.encode())]
    assert seen["is_unsaved"]
    written = [row["summary"] for row in desk.rows("log") if row.get("session") != "s1"]
    assert sorted(written) == ["Retry three times", "The gateway sets the fee"]
