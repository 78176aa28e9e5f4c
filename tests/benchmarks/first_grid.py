"""Run `curator BOOK`, and stop the moment that its first grid has all its pictures."""

import os
import sys

from curator.__main__ import main
from curator.ui.grid.canvas import TileCanvas

paint = TileCanvas.paintEvent


def paint_and_leave(self, event):
    paint(self, event)
    if self.tiles and self.has_all_pictures():
        print("painted", file=sys.__stdout__, flush=True)
        os._exit(0)


if __name__ == "__main__":
    TileCanvas.paintEvent = paint_and_leave
    main()
