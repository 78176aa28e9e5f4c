"""Empty, to replace the usual hook, which would ship libraries compiled for this processor alone."""
