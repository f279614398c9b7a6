"""A model that can kill its process, as a crash or the kernel would."""

import os
import signal
import time
from pathlib import Path

import prescreen


class Mortal(prescreen.Model):
    """Logistic regression. Its third fit sends a signal, if `fuse` names a folder."""

    name = "mortal"
    fuse: str = ""
    signal: int = signal.SIGKILL.value
    always: bool = False
    victim: int = 0
    pause: float = 0

    def build(self, context):
        from sklearn.linear_model import LogisticRegression

        if self.fuse:
            (Path(self.fuse) / str(context.seed)).touch()
            time.sleep(self.pause)
            burnt = Path(self.fuse) / "burnt"
            if self.always or (len(list(Path(self.fuse).iterdir())) >= 3 and not burnt.exists()):
                burnt.touch()
                os.kill(self.victim or os.getpid(), self.signal)
        return LogisticRegression()


@prescreen.hookimpl
def prescreen_models():
    return [Mortal]
