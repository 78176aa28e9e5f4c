"""Fitting a model beside other programs. The GPUs are described to Curator here: none is used."""

import sys

import pytest

from curator.book.errors import CuratorError
from curator.scoring.catalog import MB
from curator.scoring.device import Device
from curator.scoring.placement import Needs, Placement, check_memory, describe, place
from curator.scoring.scorers import survey_machine

LARGE = Needs((*[130 * MB] * 36, 510 * MB), 350 * MB, 320 * MB, 900 * MB)  # about Qwen3-VL 8B's


def card(free_mb, total_mb=12_000, **more):
    return Device("RTX", "", 1, free_mb * MB, total_mb * MB, **more)


@pytest.mark.parametrize(
    ("free_mb", "has_projector", "layers", "line"),
    [
        (11_000, True, 37, "RTX"),
        (4_000, True, 15, "RTX and CPU, as only 15 of 37 layers fit the 4.0 GB free"),
        (1_300, False, 1, "RTX and CPU, as only 1 of 37 layers fit the 1.3 GB free"),
        (500, False, 0, "CPU, as it does not fit the 0.5 GB free on RTX"),
    ],
)
def test_as_much_as_fits_goes_on_the_gpu(free_mb, has_projector, layers, line):
    placement = place(LARGE, card(free_mb))
    assert (placement.has_projector, placement.layers) == (has_projector, layers)
    assert placement.gpu_bytes < free_mb * MB
    assert describe(LARGE, placement, card(free_mb)) == line


def test_only_what_the_gpu_leaves_needs_the_computers_memory():
    check_memory("Large", LARGE, place(LARGE, card(11_000)), 1000 * MB)
    with pytest.raises(CuratorError, match=r"Large needs about 6\.8 GB of memory, and 1\.0 GB is free"):
        check_memory("Large", LARGE, Placement(), 1000 * MB)


@pytest.mark.parametrize(
    ("device", "loaded", "model"),
    [
        (card(11_000), "", "qwen3-vl-8b"),
        (card(5_500), "", "qwen3-vl-4b"),
        (card(3_500), "qwen3-vl-8b", "qwen3-vl-8b"),
        (card(3_500, 4_000), "qwen3-vl-2b", "qwen3-vl-2b"),
        (card(16_000, 16_000, is_integrated=True), "", "smolvlm-500m"),
    ],
)
def test_the_recommendation_leaves_other_programs_their_share(monkeypatch, device, loaded, model):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr("curator.scoring.device.probe_device", lambda: device)
    assert survey_machine(loaded).recommended == model


def test_an_integrated_gpu_is_not_added_to_a_card(llama):
    from curator.scoring.native import CPU, DEDICATED, INTEGRATED, Backend, device_of

    backends = [Backend(INTEGRATED, "Iris", 16_000 * MB, 16_000 * MB), Backend(CPU, "i7", 0, 0)]
    assert device_of(backends).is_integrated
    device = device_of([*backends, Backend(DEDICATED, "RTX", 1500 * MB, 4000 * MB)])
    assert (device.name, device.free_bytes, device.is_integrated) == ("RTX", 1500 * MB, False)
    assert "1.5 of 4.0 GB free" in device.detail


@pytest.mark.skipif(sys.platform == "win32", reason="its nvidia-smi is a shell script")
def test_the_drivers_count_of_free_memory_is_believed_over_a_higher_one(llama, tmp_path, monkeypatch):
    from curator.scoring.native import DEDICATED, Backend, device_of

    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'RTX, 1024'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert device_of([Backend(DEDICATED, "RTX", 11_000 * MB, 12_000 * MB)]).free_bytes == 2**30
