"""How much of a model goes on the GPU, given the memory that other programs have left free."""

from dataclasses import dataclass

from curator.book.errors import CuratorError
from curator.scoring.catalog import MB
from curator.scoring.device import Device

# Left free on each GPU, for its libraries' own buffers and for the desktop.
_GPU_RESERVE_BYTES = 400 * MB


@dataclass(frozen=True)
class Needs:
    """In bytes."""

    layers: tuple[int, ...]  # weights and attention cache, ending with the output layer
    vocabulary: int  # the input table, which stays with the processor
    step: int  # working memory for one step of the language model
    projector: int  # weights and working memory

    @property
    def total(self) -> int:
        return sum(self.layers) + self.vocabulary + self.step + self.projector


@dataclass(frozen=True)
class Placement:
    uses_gpu: bool = False  # even with no layer of its own, a GPU takes a batch's large products
    has_projector: bool = False
    layers: int = 0  # llama.cpp counts them from the last
    gpu_bytes: int = 0


def place(needs: Needs, device: Device) -> Placement:
    """The projector goes first: it is small, and does about as much work as all the layers."""
    room = device.free_bytes - device.gpus * _GPU_RESERVE_BYTES
    used = needs.step
    if not device.gpus or used > room:
        return Placement()
    has_projector = used + needs.projector <= room
    used += needs.projector if has_projector else 0
    layers = 0
    for size in reversed(needs.layers):
        if used + size > room:
            break
        used, layers = used + size, layers + 1
    return Placement(True, has_projector, layers, used)


def check_memory(title: str, needs: Needs, placement: Placement, available: int) -> None:
    """`available` is the computer's own memory, which holds whatever the GPU does not."""
    needed = needs.total - placement.gpu_bytes
    if needed > available:
        beside = " beside the GPU's" if placement.uses_gpu else ""
        raise CuratorError(
            f"{title} needs about {needed / 1e9:.1f} GB of memory{beside}, and {available / 1e9:.1f} GB is "
            "free. Close other programs or choose a smaller model."
        )


def describe(needs: Needs, placement: Placement, device: Device) -> str:
    """Where the model runs, to follow "on", with the reason if that is slower than it could be."""
    if not device.gpus or (placement.has_projector and placement.layers == len(needs.layers)):
        return device.name
    free = f"{device.free_bytes / 1e9:.1f} GB"
    if not placement.uses_gpu:
        return f"CPU, as it does not fit the {free} free on {device.name}"
    return (
        f"{device.name} and CPU, as only {placement.layers} of {len(needs.layers)} layers fit the {free} free"
    )
