"""How promptly the window starts and plots, and what it costs at rest. It is drawn on Xvfb."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from contenders import BUILD, finished


@contextmanager
def display() -> Iterator[None]:
    """For the programs that are started meanwhile, with settings of their own."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        tempfile.TemporaryDirectory() as home,
    ):
        assert server.stdout is not None
        number = server.stdout.readline().strip() or sys.exit("Xvfb did not start.")
        os.environ.update(DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb", XDG_CONFIG_HOME=home)
        try:
            yield
        finally:
            server.terminate()


def seconds_to_start() -> float:
    began = time.perf_counter()
    with subprocess.Popen([BUILD / "millrace"], stderr=subprocess.DEVNULL) as program:
        search = [
            "xdotool",
            "search",
            "--all",
            "--onlyvisible",
            "--pid",
            str(program.pid),
            "--name",
            "Millrace",
        ]
        while subprocess.run(search, capture_output=True, check=False).returncode != 0:
            if program.poll() is not None or time.perf_counter() - began > 60:
                program.kill()
                sys.exit("The window did not open.")
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        program.kill()
    return seconds


def measure(brokers: str, runs: int) -> dict[str, list[float]]:
    def figures(form: str, run: int) -> list[float]:
        printed = finished(BUILD / "window_bench", form, brokers, f"live-{run}")[1]
        return [float(word) for word in printed.split()]

    latencies = [figures("latency", run) for run in range(runs)]
    return {
        "Produce to plotted point at 100,000 a second, median, ms": [both[0] for both in latencies],
        "The same, 99th percentile, ms": [both[1] for both in latencies],
        "Idle on a silent topic, % of a core": [figures("idle", run)[0] for run in range(runs)],
        "Start to first window, s": [seconds_to_start() for _ in range(runs)],
    }
