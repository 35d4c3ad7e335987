"""Fuzzes one of agentgit's own parsers with atheris (`pip install atheris`).

    python scripts/fuzz.py shell --seconds 600 --out /tmp/fuzz

A run goes on after a fault. The shortest input for each place that raised is kept in
OUT/TARGET/faults, and the exit code is 1 if there is any. The targets are in fuzz_targets.py.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

# The code whose coverage guides each target.
INSTRUMENTED = {
    "shell": ["agentgit.shell", "agentgit.permissions"],
    "jsonc": ["agentgit.clients.jsonc", "agentgit.clients.jsonc_parser"],
    "importers": ["agentgit.formats", "agentgit.model"],
    "payloads": ["agentgit.agents", "agentgit.permissions", "agentgit.model.codex_patch"],
    "anchors": ["agentgit.anchors", "agentgit.model.anchor"],
}


def keep_fault(folder: Path, data: bytes, error: Exception) -> None:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    file = folder / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
    if not file.exists():
        traceback.print_exception(error, limit=-8)
    if not file.exists() or len(data) < file.stat().st_size:
        file.write_bytes(data)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=INSTRUMENTED)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    with atheris.instrument_imports(include=INSTRUMENTED[args.target]):
        import fuzz_targets  # Imported late: atheris instruments a module as it loads.

    out = args.out.resolve() / args.target
    corpus, faults = out / "corpus", out / "faults"
    corpus.mkdir(parents=True, exist_ok=True)
    faults.mkdir(exist_ok=True)
    os.chdir(tempfile.mkdtemp(dir=out))
    target = fuzz_targets.TARGETS[args.target]()
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word) for word in target.words)
    (out / "words").write_text("".join(f'"{word}"\n' for word in words))

    executions = 0
    deadline = time.monotonic() + args.seconds

    def run_one(data: bytes) -> None:
        nonlocal executions
        executions += 1
        try:
            target.run(data)
        except Exception as error:
            keep_fault(faults, data, error)
        if time.monotonic() > deadline:
            found = len(list(faults.iterdir()))
            cpu = time.process_time()
            print(f"{args.target}: {executions} executions, {cpu:.0f} s of CPU, {found} faults")
            sys.stdout.flush()
            os._exit(bool(found))  # libFuzzer never returns

    options = [f"-dict={out}/words", f"-artifact_prefix={faults}/", "-timeout=120", "-max_len=4096"]
    atheris.Setup([sys.argv[0], str(corpus), *options], run_one)
    atheris.Fuzz()
    return 1


if __name__ == "__main__":
    sys.exit(main())
