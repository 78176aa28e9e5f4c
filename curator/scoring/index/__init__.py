"""The index: SigLIP 2, which turns a picture or a text into a vector that can be compared with others."""

import os

# ONNX Runtime reports to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
