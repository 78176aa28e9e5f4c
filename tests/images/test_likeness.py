import pytest
from PIL import Image, ImageDraw, ImageOps

from curator.images.likeness import find_original, near_duplicate_groups, signature


def groups(*images):
    return near_duplicate_groups([signature(image) for image in images])


def test_copies_fold_and_other_pictures_do_not(picture, tmp_path):
    picture(1).save(tmp_path / "a.jpg", quality=30)
    retouched = picture(1)
    ImageDraw.Draw(retouched).ellipse((90, 90, 100, 100), "red")
    with Image.open(tmp_path / "a.jpg") as resaved:
        copies = [resaved, picture(1).resize((150, 100)), retouched]
        assert groups(picture(0), picture(1), *copies, ImageOps.mirror(picture(1))) == [0, 1, 1, 1, 1, 5]


def test_another_colour_or_shape_is_another_picture(picture):
    tinted = Image.blend(picture(1), Image.new("RGB", (384, 256), "red"), 0.3)
    assert groups(picture(1), tinted, picture(1).resize((256, 256))) == [0, 1, 2]
    assert groups(*(Image.new("RGB", (9, 9), colour) for colour in ("black", "white", "black"))) == [0, 1, 0]


def test_small_steps_do_not_chain_two_pictures_together(picture):
    labels = groups(*(Image.blend(picture(1), picture(2), step / 20) for step in range(21)))
    assert labels[0] == labels[1] != labels[-1]


def test_many_pictures_and_unknown_ones(picture):
    signatures = [signature(picture(seed, (48, 32))) for seed in range(300)]
    assert near_duplicate_groups([b"", *signatures, b"", *signatures]) == [*range(302), *range(1, 301)]
    assert near_duplicate_groups([]) == []


@pytest.fixture
def candidates(picture, tmp_path):
    for seed in range(4):
        picture(seed).save(tmp_path / f"{seed}.bmp")
    return [tmp_path / "missing.png", *sorted(tmp_path.iterdir())]


@pytest.mark.parametrize(
    "box", [(0, 0, 384, 256), (64, 0, 320, 256), (200, 130, 384, 256), (7, 50, 377, 160)]
)
def test_a_crop_leads_to_its_original_or_to_nothing(picture, candidates, tmp_path, box):
    copy = tmp_path / "copy.jpg"
    ImageOps.scale(picture(2).crop(box), 1.3).save(copy, quality=70)
    assert find_original(copy, candidates) == 3
    assert find_original(copy, candidates[:3]) is None


def test_no_guess_between_equals_or_for_a_blank(picture, candidates, tmp_path):
    picture(2).save(tmp_path / "copy.jpg")
    assert find_original(tmp_path / "copy.jpg", [*candidates, candidates[3]]) is None
    Image.new("RGB", (50, 50), "grey").save(tmp_path / "blank.png")
    assert find_original(tmp_path / "blank.png", [*candidates, tmp_path / "blank.png"]) is None
    assert find_original(candidates[0], candidates) is None


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (2, 900)])
def test_slivers_are_harmless(picture, candidates, tmp_path, size):
    picture(9, size).save(tmp_path / "sliver.png")
    assert find_original(tmp_path / "sliver.png", candidates) is None
    assert find_original(candidates[1], [tmp_path / "sliver.png"]) is None
