"""The program's entry point."""

import gc
import os
import sys


def main() -> None:
    if sys.argv[1:] == ["--scoring-worker"]:  # a packaged app has no other Python to start
        from curator.scoring import worker

        worker.main()
        return
    # Our matrices are small: BLAS threads would only spin on the cores that the window and the model need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for garbage among what has just been imported is a fifth of a short command's time.
    gc.set_threshold(20_000)
    from curator.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()  # nor look again on the way out
    sys.exit(status)


if __name__ == "__main__":
    main()
