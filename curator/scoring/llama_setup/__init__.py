"""Adding llama.cpp. It can take minutes, so it comes after the rest of Curator is running."""
