"""The app's first script."""

import os
import sys

from curator.__main__ import main

if sys.platform == "linux":
    # PyInstaller points the loader at the bundled libraries, which can break a file manager or a viewer
    # that we start. The second variable makes our own scoring process set the path up again for itself.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

main()
