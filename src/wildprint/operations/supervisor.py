"""Does a command's work in a child process, and starts another should that crash.

The next child finds the file to blame and sets it aside, so one bad file ends neither a watch nor a night's run.
"""

import math
import os
import signal
import sys
import threading
import time

from wildprint.commands.common import RETRY_LATER, say
from wildprint.schemas.signals import CRASHES

MOST_CRASHES_IN_A_ROW = 10
SOUND_LIFE_S = 600
_PASSED_ON = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def restart_after_crashes() -> None:
    """Returns only in a child. Call it before any thread starts."""
    lifeline, held_end = os.pipe()
    signal.signal(signal.SIGCHLD, lambda *_: None)  # some systems drop a signal that has no handler
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
    crashes = 0
    while crashes < MOST_CRASHES_IN_A_ROW:
        born = time.monotonic()
        if not (child := os.fork()):
            os.close(held_end)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _hear_ctrl_c_once()
            threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            return
        code, was_stopped = _outlive(child)
        if was_stopped or -code not in CRASHES:
            if -code in _PASSED_ON:  # die as it did, which is what a shell or systemd expects
                signal.signal(-code, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                signal.raise_signal(-code)
            sys.exit(code if code >= 0 else 128 - code)
        crashes = crashes + 1 if time.monotonic() - born < SOUND_LIFE_S else 1
        say(f"wildprint: crashed ({signal.strsignal(-code)}); checking the files that were being read")
    say(f"wildprint: giving up after {crashes} crashes in a row")
    sys.exit(RETRY_LATER)


def _outlive(child: int) -> tuple[int, bool]:
    """The child's exit code, and whether it was asked to stop."""
    was_stopped = False
    while True:
        number = signal.sigwait({*_PASSED_ON, signal.SIGCHLD})
        if number == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status), was_stopped
        else:
            was_stopped |= signal.getsignal(number) != signal.SIG_IGN
            os.kill(child, number)


def _hear_ctrl_c_once() -> None:
    """It reaches a child from the terminal and from its parent. The second would interrupt its tidying up."""
    heard = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal heard
        if time.monotonic() > heard + 1:
            heard = time.monotonic()
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)


def _die_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGKILL)
