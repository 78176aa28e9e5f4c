"""What NVIDIA's driver says of its cards."""

import subprocess


def ask_driver(first: str, second: str) -> list[tuple[str, str]]:
    """Two of nvidia-smi's fields for each card. Empty where there is no driver."""
    try:
        output = subprocess.run(
            ["nvidia-smi", f"--query-gpu={first},{second}", "--format=csv,noheader,nounits"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=15,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [(parts[0], parts[1]) for line in output.splitlines() if len(parts := line.split(", ")) == 2]
