"""What Curator adds to ComfyUI's own time: `python -m tests.benchmarks.generating`.

The stand-in makes a picture at once, so all that is timed is Curator's own work.
"""

import json
import os
import tempfile
import time
from pathlib import Path

from curator.images.graph_file import read_recipe
from curator.project import Project
from curator.project.generation import generator
from tests.support.books import new_book
from tests.support.comfyui import StandIn, stand_in
from tests.support.generated import graph

LOOKS = 20


def seconds_a_picture(project: Project, comfy: StandIn, workflow: Path, count: int) -> float:
    """Sent, collected and read into the book, without the pauses between looks."""
    started = time.perf_counter()
    assert project.generate(5, comfy.address, workflow=workflow, count=count).pictures == count
    return (time.perf_counter() - started) / count


def seconds_a_look(project: Project, comfy: StandIn, workflow: Path, orders: int) -> float:
    """With so many orders of four runs waiting."""
    comfy.held, recipes = True, {5: read_recipe(workflow)}
    waiting = [each for _ in range(orders) for each in project.generator.order(comfy.address, recipes, 4)]
    project.generator.step(waiting)
    started = time.perf_counter()
    for _ in range(LOOKS):
        project.generator.step(project.generator.open_orders())
    took = (time.perf_counter() - started) / LOOKS
    project.generator.cancel(waiting)
    project.finish_generating()
    return took


if __name__ == "__main__":
    generator.POLL_SECONDS = 0
    with tempfile.TemporaryDirectory() as name, stand_in() as comfy:
        os.environ["CURATOR_HOME"] = name
        (workflow := Path(name) / "workflow.json").write_text(json.dumps(graph()))
        with new_book(Path(name)) as project:
            seconds_a_picture(project, comfy, workflow, 1)  # for the imports
            few, many = (seconds_a_picture(project, comfy, workflow, count) for count in (40, 400))
            print(f"a picture: {few * 1000:.0f} ms among 40, {many * 1000:.0f} ms among 400")
            print(f"  ratio {many / few:.2f} (target 1.5 or less)")
            few, many = (seconds_a_look(project, comfy, workflow, orders) for orders in (200, 2000))
            print(
                f"a look at the jobs: {few * 1000:.1f} ms with 800 waiting, {many * 1000:.1f} ms with 8,000"
            )
            print(f"  ratio {many / few:.1f} (target 10 or less)")
