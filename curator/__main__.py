"""The program's entry point."""

import os
import sys


def main() -> None:
    if sys.argv[1:] == ["--scoring-worker"]:  # a packaged app has no other Python to start
        from curator.scoring import worker

        worker.main()
        return
    # Our matrices are small: BLAS threads would only spin on the cores that the window and the model need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from curator.cli.app import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
