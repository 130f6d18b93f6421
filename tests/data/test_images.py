from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageCms

from toyshift.data.images import decode
from toyshift.errors import UserError


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def flat(mode, value):
    return Image.new(mode, (40, 24), value)


def srgb_with_red_and_blue_swapped():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")


RED = flat("RGB", (200, 30, 30))
CASES = {
    "cmyk": (saved(flat("CMYK", (0, 255, 255, 0)), "JPEG"), (255, 0, 0)),
    "grey": (saved(flat("L", 90), "JPEG"), (90, 90, 90)),
    "bilevel": (saved(flat("1", 1)), (255, 255, 255)),
    "palette": (saved(RED.quantize(), "GIF"), (200, 30, 30)),
    "transparent palette": (saved(RED.quantize(), transparency=0), (255, 255, 255)),
    "alpha": (saved(flat("RGBA", (255, 0, 0, 128))), (255, 127, 127)),
    "grey and alpha": (saved(flat("LA", (0, 0))), (255, 255, 255)),
    "16-bit PNG": (saved(flat("I;16", 16448)), (64, 64, 64)),
    "16-bit big-endian TIFF": (saved(flat("I;16B", 16448), "TIFF"), (64, 64, 64)),
    "16-bit PGM": (saved(flat("I;16", 16448), "PPM"), (64, 64, 64)),
    "float": (saved(flat("F", 0.2), "TIFF"), (51, 51, 51)),
    "webp": (saved(RED, "WEBP", lossless=True), (200, 30, 30)),
    "colour profile": (saved(RED, icc_profile=srgb_with_red_and_blue_swapped()), (30, 30, 200)),
    "broken colour profile": (saved(RED, icc_profile=b"junk"), (200, 30, 30)),
}


@pytest.mark.parametrize("case", CASES)
def test_colours_are_a_viewers_whatever_the_suffix(tmp_path, case):
    data, colour = CASES[case]
    (tmp_path / "a.JPEG").write_bytes(data)
    image = decode(tmp_path / "a.JPEG", 8)
    assert (image.shape, image.dtype) == ((8, 8, 3), np.uint8)
    assert np.abs(image - np.array(colour)).max() <= 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "corner"), [(1, (0, 0)), (2, (0, -1)), (3, (-1, -1)), (6, (0, -1)), (8, (-1, 0))]
)
def test_exif_orientation(kind, orientation, corner):
    image, exif = Image.new("RGB", (128, 64)), Image.Exif()
    image.paste("white", (0, 0, 64, 32))
    exif[0x0112] = orientation
    shown = decode(saved(image, kind, exif=exif), 8)
    assert [at for at in [(0, 0), (0, -1), (-1, 0), (-1, -1)] if shown[at].min() > 200] == [corner]


NOISE = Image.effect_noise((64, 64), 60)


@pytest.mark.parametrize("data", [saved(NOISE, "JPEG")[:900], saved(NOISE)[:900], saved(RED, "EPS"), b"", b"<html>"])
def test_bad_files_are_refused(data):
    with pytest.raises(UserError, match=r"truncated|not an image"):
        decode(data, 8)
