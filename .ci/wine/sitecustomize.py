"""Steps round what Wine 8 lacks or gets wrong. Real Windows needs none of it."""

import _winapi
import sys

del _winapi.CopyFile2
# The host of a hidden console may outlive a killed child, and keep its pipes open for ever.
_winapi.CREATE_NO_WINDOW = _winapi.DETACHED_PROCESS


class _QuietQt:
    """Qt asks WinRT for the desktop's colours. It is told not to, only in programs that load it."""

    def find_spec(self, name, path, target=None):
        if name == "PySide6.QtWidgets":
            sys.meta_path.remove(self)
            from PySide6.QtGui import QGuiApplication

            QGuiApplication.setDesktopSettingsAware(False)


sys.meta_path.insert(0, _QuietQt())
