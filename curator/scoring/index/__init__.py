"""The index: SigLIP 2, which turns a picture or a text into a vector that can be compared with others."""
