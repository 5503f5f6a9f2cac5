"""Run a program in a process of its own, and record its time, its peak memory and its answer."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Run(NamedTuple):
    seconds: float
    megabytes: float
    answer: str


Program = Callable[[], Run]


def shown(run: Run) -> str:
    return f"{run.seconds:.{3 if run.seconds < 999 else 5}g} s, {run.megabytes:,.0f} MB"


def process(*arguments: str) -> Run:
    """A whole Python process, with all that it printed."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], cwd=HERE, stdout=subprocess.PIPE, text=True)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{output}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output.strip())


def command(*arguments: str) -> Program:
    """`zermelo solve`, whole process. The answer is the value."""

    def run() -> Run:
        whole = process("-m", "zermelo", "solve", *arguments, "--json")
        value = json.loads(whole.answer)["value"]
        return whole._replace(answer=value["exact"] or repr(value["float"]))

    return run


def script(name: str, *arguments: str, read: Callable[[str], str] = str) -> Program:
    """A script among the peers, whole process."""

    def run() -> Run:
        whole = process(f"peers/{name}.py", *arguments)
        return whole._replace(answer=read(whole.answer))

    return run


def function(module: str, name: str) -> Program:
    """A function, timed after its module's imports."""

    def run() -> Run:
        whole = process("timed.py", module, name)
        seconds, answer = whole.answer.splitlines()[-2:]
        return Run(float(seconds), whole.megabytes, answer)

    return run
