"""From a rubric to scores: prompts, the llama.cpp engine and its process, servers, and models."""
