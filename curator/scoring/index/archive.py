"""The layout of the converted model. It is one zip file, whose checksums show damage as each part is read."""

SOURCE_FILES = ("tokenizer.model", "model.safetensors")

IMAGE_TOWER, FLOAT_IMAGE_TOWER, TEXT_TOWER = "image-int8.onnx", "image-float.onnx", "text-int8.onnx"
TOKENIZER = "tokenizer.model"
PARTS = 3  # as conversion counts them
INPUT = "tokens"

WIDTH, TEXT_TOKENS = 768, 64
SIDE, PATCH_SIDE = 224, 16
PATCHES = (SIDE // PATCH_SIDE) ** 2
# The vocabulary is half of the model, and a text needs only its own rows. So it is kept in small pages.
PAGE_ROWS = 64


def vocabulary_page(token: int) -> str:
    return f"vocabulary/{token // PAGE_ROWS}.float16"
