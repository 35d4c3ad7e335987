"""Time agentgit beside its baselines, interleaved in one run. No time is asserted."""

import argparse
import importlib
import pkgutil
import tempfile
import time
from pathlib import Path
from types import ModuleType

from bench.lab import Lab, find_project

_PROJECTS = ["https://github.com/psf/black", "https://github.com/git/git"]
_KEPT = Path(__file__).parents[2] / ".tools/bench"
# The others spend their time on the store, so one project is enough for them.
_ON_EVERY_PROJECT = ("learn",)


def main() -> None:
    benchmarks = _benchmarks()
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"any of: {', '.join(benchmarks)}")
    add("--short", action="store_true", help="a tiny generated project, to check that it runs")
    add("--sizes", type=_sizes, default="1000,100000", help="store sizes, with commas")
    add("--repo", action="append", help="a project's folder or URL; by default, black and git")
    add("--keep", type=Path, default=_KEPT, help="where clones and stores are kept for next time")
    args = parser.parse_args()
    if unknown := set(args.names) - set(benchmarks):
        parser.error(f"no benchmark is called {unknown.pop()}")
    failed = []
    with tempfile.TemporaryDirectory(prefix="agentgit-bench-") as folder:
        scratch = Path(folder)
        kept, sizes = (scratch, [100]) if args.short else (args.keep.resolve(), args.sizes)
        projects = args.repo or ([] if args.short else _PROJECTS)
        sources = [source for project in projects if (source := find_project(project, kept))]
        if args.repo and len(sources) < len(projects):
            parser.error("--repo takes a git repository's folder, or a URL that git can clone")
        for n, source in enumerate(sources or [None]):
            print(f"\n# On {source.name if source else 'generated history, not a real project'}")
            lab = Lab(scratch, kept, source, sizes, args.short)
            for name in args.names or benchmarks:
                is_wanted = n == 0 or name in _ON_EVERY_PROJECT
                if is_wanted and not _run(name, benchmarks[name], lab):
                    failed.append(name)
    if failed:
        raise SystemExit(f"these benchmarks failed: {', '.join(failed)}")


def _run(name: str, benchmark: ModuleType, lab: Lab) -> bool:
    """Returns whether it ran to its end. One that fails must not cost the rest of a long run."""
    print(f"\n## {name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    started = time.monotonic()
    try:
        benchmark.run(lab)
    except SystemExit as failure:
        print(f"FAILED: {failure}", flush=True)
        return False
    print(f"({name} took {time.monotonic() - started:.0f} s)", flush=True)
    return True


def _benchmarks() -> dict[str, ModuleType]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = {name: importlib.import_module(f"bench.{name}") for name in names if name[0] != "_"}
    return {name: module for name, module in modules.items() if hasattr(module, "run")}


def _sizes(text: str) -> list[int]:
    return [int(size) for size in text.split(",")]


main()
