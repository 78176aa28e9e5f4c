"""Steps round two calls that Wine 8 lacks. Real Windows needs neither."""

import _winapi
import sys

del _winapi.CopyFile2


class _QuietQt:
    """Qt asks WinRT for the desktop's colours. It is told not to, only in programs that load it."""

    def find_spec(self, name, path, target=None):
        if name == "PySide6.QtWidgets":
            sys.meta_path.remove(self)
            from PySide6.QtGui import QGuiApplication

            QGuiApplication.setDesktopSettingsAware(False)


sys.meta_path.insert(0, _QuietQt())
