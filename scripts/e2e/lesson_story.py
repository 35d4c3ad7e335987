"""A client meets a change that people once reverted, and then gives up an attempt of its own."""

import json

from e2e.model import Turn
from e2e.story import Checks, Story

SHOP = "import os\n"
REVERTED = """\
def price_of(item, catalogue):
    cached = PRICE_CACHE.get(item.sku)
    if cached is None:
        cached = catalogue.look_up(item.sku, currency=item.currency)
        PRICE_CACHE[item.sku] = cached
    return cached.amount
"""
RENAMED = REVERTED.replace("cached", "hit").replace("price_of", "unit_price")
WHY = "Prices stayed cached through a sale, and customers were overcharged."
WISH = "Cache catalogue prices for the whole process"
ATTEMPT = """\
def drain(queue, settings):
    pool = make_worker_pool(size=settings.workers)
    for job in queue.pending_jobs():
        pool.submit(job.run, timeout=settings.patience)
    return pool.wait_until_idle()
"""
ERROR = "OperationalError: database table is locked: ledger"
TEST = f"if [ -e pool.py ]; then echo '{ERROR}'; exit 1; fi\n"


class LessonStory(Story):
    def checks(self) -> Checks:
        self._create_history()
        yield from self._repeating_a_revert()
        yield from self._giving_up()

    def _create_history(self) -> None:
        """Nobody writes a record: all that is known is in the history."""
        self.git(".", "init", "-q", "-b", "main", "work")
        (self.work / "test.sh").write_text(TEST)
        self._commit(SHOP, "Start")
        tried = self._commit(SHOP + REVERTED, WISH)
        self._commit(SHOP, f'Revert "{WISH}"\n\nThis reverts commit {tried}.\n\n{WHY}')
        self.git("work", "agent", "connect", self.driver.name)
        self._commit(SHOP, "Connect the coding client")

    def _commit(self, text: str, message: str) -> str:
        (self.work / "shop.py").write_text(text)
        self.git("work", "add", "-A")
        self.git("work", "commit", "-qm", message)
        return self.git("work", "rev-parse", "HEAD")

    def _repeating_a_revert(self) -> Checks:
        file = self.work / "prices.py"
        create = self.driver.create
        script = [create("first", file, RENAMED), create("again", file, RENAMED), Turn("stop")]
        sent = self.play("repeat", [*script, Turn("end")], WISH)
        yield "a prompt like a reverted change is told", "request sounds like" in sent["first"].text
        stopped = sent["again"].text and file.name not in sent["again"].seen
        yield "it is stopped before it repeats that change, renamed and elsewhere", bool(stopped)
        reason = sent["again"].text.partition("This repeats dead end")[2]
        yield "the revert's reason is in the model's next request", WHY in reason
        yield "the same edit then goes through", sent["stop"].seen.get(file.name) == RENAMED

    def _giving_up(self) -> Checks:
        driver = self.driver
        test = driver.shell("test", "sh test.sh")
        script = [driver.create("try", self.work / "pool.py", ATTEMPT), test]
        script += [driver.shell("undo", "rm pool.py"), Turn("stop"), Turn("asked")]
        asked = self.play("give-up", script)["asked"].text.partition("provisional dead end")[2]
        yield "an abandoned attempt is captured, and its reason is asked for", ERROR in asked
        (self.work / "pool.py").write_text("")
        told = self.play("error", [test, Turn("end")])["end"].text
        yield "the next session is told when it meets that error", "error was met before" in told
        status = json.loads(self.git("work", "agent", "status", "--json"))
        yield "no hook failed", not status["client_failure"]
