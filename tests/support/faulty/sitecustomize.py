"""Makes extraction fail as no real text does, while a file named `faulty` is in the folder."""

import os
import signal
import sys
import time
from pathlib import Path

if "phrasemill.core.pool" in sys.orig_argv:
    from phrasemill.keyphrase.extractor import Extractor

    analyse = Extractor.analyse

    def fragile(self, documents, *top, **options):
        ids = {document.id for document in documents} if Path("faulty").exists() else set()
        if "raises" in ids:
            raise ZeroDivisionError("no reason")
        if "crashes" in ids:
            os.kill(os.getpid(), signal.SIGKILL)
        if "hangs" in ids:
            time.sleep(600)
        return analyse(self, documents, *top, **options)

    Extractor.analyse = fragile

elif os.environ.get("NO_FORK"):  # as on macOS
    from phrasemill.workers import celery_worker

    celery_worker.CAN_FORK = False
