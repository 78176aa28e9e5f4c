"""New candidates from ComfyUI."""
