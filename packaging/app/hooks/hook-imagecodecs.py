"""Curator uses one of its many codecs; the usual hook would ship them all."""

hiddenimports = ["imagecodecs._shared", "imagecodecs._shared_cython", "imagecodecs._spng"]
