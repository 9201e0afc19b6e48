"""From an edit to its diagnostics, as an editor waits for them: `python -m tests.benchmarks.editing`. Needs Linux.

The server's CPU time stands beside the wait, which a busy machine lengthens.
"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.conftest import written
from tests.editing.client import editing
from tests.server.running import descendants

EDITS = 10
SMALL = {
    "rules_cozo/gates/gate0.cozo": "?[c, from, to] := match['cancel ~3 @plan', from, to], not negated[from, _], c = 1;",
    "translations/gates/gate0.md": '# gate0\n\nA cancellation.\n\n## Fires\n\n- "Cancel it, the plan"\n',
    "rules_cozo/keywords/en/plans.toml": '[plan]\nwords = ["plan", "subscription"]\n',
}
LARGE = {
    **{
        name.replace("gate0", f"gate{n}"): t.replace("gate0", f"gate{n}")
        for n in range(50)
        for name, t in SMALL.items()
    },
    "rules_cozo/lib/dates.cozo": "due[from, to] := match['by <number>', from, to];",
    "translations/lib/dates.md": "# dates\n\nDeadlines.\n\n## Rules\n\n- `due`: A deadline.\n",
}


def cpu_seconds():
    stats = (
        Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in descendants(os.getpid())
    )
    return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")


async def measure(label, files):
    with tempfile.TemporaryDirectory() as folder:
        async with editing(written(Path(folder), files)) as editor:
            start = time.monotonic()
            for name in SMALL:
                await editor.type(name, SMALL[name])
            print(f"{label}: three files open and checked in {time.monotonic() - start:.1f} s")
            spent = None
            while spent != (spent := cpu_seconds()):  # The examples run when a file is opened.
                await asyncio.sleep(1)
            for name, text in SMALL.items():
                waits, spent = [], cpu_seconds()
                for number in range(EDITS):
                    start = time.monotonic()
                    await editor.type(
                        name, text.replace("plan", "plan" + "s" * (number % 2), 1) + "\n" * number
                    )
                    waits.append(time.monotonic() - start)
                cpu, median = (cpu_seconds() - spent) / EDITS, statistics.median(waits)
                print(
                    f"  {Path(name).suffix:6} median {median:.2f} s, longest {max(waits):.2f} s, CPU {cpu:.2f} s"
                )


if __name__ == "__main__":
    asyncio.run(measure("1 gate", SMALL))
    asyncio.run(measure("50 gates and a library", LARGE))
