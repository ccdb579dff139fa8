"""Characters in openly licensed typefaces."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from drawing.strokes import CANVAS, pick

# fmt: off
FAMILIES = {
    "fonts-bwht": ("Because We Build", "Because We Connect", "Because We Create",
                   "Because We Mentor", "Because We Organize"),
    "fonts-breip": ("Breip",), "fonts-cabinsketch": ("Cabin Sketch",),
    "fonts-comfortaa": ("Comfortaa",), "fonts-comic-neue": ("Comic Neue",),
    "fonts-crosextra-caladea": ("Caladea",), "fonts-crosextra-carlito": ("Carlito",),
    "fonts-dancingscript": ("Dancing Script",),
    "fonts-dejavu": ("DejaVu Sans", "DejaVu Sans Mono", "DejaVu Serif"),
    "fonts-dkg-handwriting": ("DkgHandwriting",), "fonts-dseg": ("DSEG7 Classic",),
    "fonts-freefont-ttf": ("FreeMono", "FreeSans", "FreeSerif"),
    "fonts-humor-sans": ("Humor Sans",), "fonts-inconsolata": ("Inconsolata",),
    "fonts-kaushanscript": ("Kaushan Script",), "fonts-kiloji": ("kiloji",),
    "fonts-klee": ("Klee One",), "fonts-kristi": ("Kristi",), "fonts-lato": ("Lato",),
    "fonts-league-spartan": ("League Spartan",), "fonts-leckerli-one": ("Leckerli One",),
    "fonts-liberation": ("Liberation Mono", "Liberation Sans", "Liberation Serif"),
    "fonts-lobster": ("Lobster Two",), "fonts-open-sans": ("Open Sans",),
    "fonts-quicksand": ("Quicksand",), "fonts-roboto-unhinted": ("Roboto", "Roboto Condensed"),
    "fonts-rufscript": ("Rufscript",), "fonts-sjfonts": ("Delphine", "Steve"),
    "fonts-tomsontalks": ("Tomson Talks",),
    "fonts-urw-base35": ("C059", "Nimbus Roman", "Nimbus Sans", "Nimbus Sans Narrow", "P052",
                         "URW Bookman", "URW Gothic", "Z003"),
    "fonts-yusei-magic": ("Yusei Magic",),
}
# fmt: on


def find_typefaces(folder: Path) -> list[list[ImageFont.FreeTypeFont]]:
    """The styles of each family. `FAMILIES` names the Debian package that holds it."""
    found = {}
    for path in sorted(folder.rglob("*.[ot]tf")):
        font = ImageFont.truetype(path, CANVAS * 2 // 3)
        found.setdefault(font.getname()[0], []).append(font)
    if missing := [package for package, names in FAMILIES.items() if set(names) - set(found)]:
        raise SystemExit(f"typefaces are missing from {folder}: apt install {' '.join(missing)}")
    return [found[name] for names in FAMILIES.values() for name in names]


def printed(character: str, typefaces: list, rng: np.random.Generator) -> np.ndarray:
    image = Image.new("L", (CANVAS, CANVAS))
    font, bolder = pick(pick(typefaces, rng), rng), pick([0, 0, 0, 0, 0, 1, 2, 3], rng)
    middle = (CANVAS / 2, CANVAS / 2)
    ImageDraw.Draw(image).text(middle, character, 255, font, "mm", stroke_width=bolder)
    turned = image.rotate(rng.normal(0, 4), Image.Resampling.BILINEAR)
    return (
        np.asarray(turned.resize((round(CANVAS * rng.uniform(0.8, 1.2)), CANVAS)), np.float32) / 255
    )
