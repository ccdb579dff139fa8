"""From whatever the user names to upright images, with one line on how they were read."""

from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path

from digitnet.data import values
from digitnet.data.builtin import load_builtin
from digitnet.data.candidates import Candidate, Unlabelled, Variables
from digitnet.data.dataset import Dataset, Images
from digitnet.data.judging import Layout, Undecided, settle
from digitnet.data.names import Part
from digitnet.data.parts import parts_of
from digitnet.files.containers import read_arrays
from digitnet.files.refusal import Refusal, blaming, reading
from digitnet.imaging.scale import Scale
from digitnet.settings import LABEL_SCHEMES, PIXEL_ORDERS, check_choice


def load_dataset(
    source: str | PathLike[str],
    *,
    images: str | None = None,
    labels: str | None = None,
    pixel_order: str | None = None,
    label_scheme: str | None = None,
) -> Dataset:
    """The labelled digits of a data file, a folder of pictures, or `builtin:NAME`.

    `images` and `labels` name variables of the file. What is left as None is worked out from it.
    """
    _check_choices(pixel_order, label_scheme)
    if (ready := _without_layout(source)) is not None:
        return ready
    with blaming(source):
        parts = parts_of(read_arrays(Path(source)), images, labels)
        layouts = _labelled_layouts(parts, pixel_order, label_scheme)
        scale = values.shared_scale({each.variables: each.images for each in layouts.values()})
        main, *others = layouts

        def dataset(part: Part, line: str, **parts: Dataset) -> Dataset:
            layout = layouts[part]
            return Dataset(
                images=layout.images,
                digits=layout.digits,
                scale=scale,
                name=fspath(source),
                reading=line,
                **parts,
            )

        held_out = {
            part.name.lower(): dataset(part, _describe(layouts[part], scale)) for part in others
        }
        notes = [_describe_beside(part, layouts[part], layouts[main]) for part in others]
        return dataset(main, "; ".join([_describe(layouts[main], scale), *notes]), **held_out)


def load_images(
    source: str | PathLike[str],
    *,
    images: str | None = None,
    labels: str | None = None,
    pixel_order: str | None = None,
) -> Images:
    """A file's images in its own order, labelled or not. Of a file with a test part, that part."""
    _check_choices(pixel_order, None)
    if (ready := _without_layout(source)) is not None:
        return ready
    with blaming(source):
        parts = parts_of(read_arrays(Path(source)), images, labels)
        main = next(iter(parts.values()))
        wanted = parts.get(Part.TEST, main)
        try:
            layout = _any_layout(wanted, pixel_order)
        except Undecided:
            if wanted is main:
                raise
            layout = _any_layout(wanted, _any_layout(main, pixel_order).order)
        scale = values.infer_scale(layout.images)
        line = "the test part: " * (wanted is not main) + _describe(layout, scale)
        return Images(images=layout.images, scale=scale, name=fspath(source), reading=line)


def _check_choices(pixel_order: str | None, label_scheme: str | None) -> None:
    if pixel_order is not None:
        check_choice("pixel-order", pixel_order, PIXEL_ORDERS)
    if label_scheme is not None:
        check_choice("label-scheme", label_scheme, LABEL_SCHEMES)


def _without_layout(source: str | PathLike[str]) -> Dataset | None:
    """Built-in data and folders, which are upright and labelled already."""
    if isinstance(source, str) and source.startswith("builtin:"):
        return load_builtin(source)
    with reading(source):
        is_folder = Path(source).is_dir()
    if is_folder:
        from digitnet.data.folder import load_folder

        return load_folder(Path(source))
    return None


def _labelled_layouts(
    parts: dict[Part, Variables], order: str | None, scheme: str | None
) -> dict[Part, Layout]:
    """Of the parts that have labels, the main one first."""
    found: dict[Part, list[Candidate]] = {}
    unlabelled = []
    for part, variables in parts.items():
        if part is Part.WHOLE and found:  # what the other parts were cut from
            continue
        try:
            found[part] = variables.labelled()
        except Unlabelled as refusal:
            unlabelled.append(refusal)
    if not found:
        raise unlabelled[0]

    main, *others = found
    layouts = {main: settle(found[main], order, scheme)}
    for part in others:
        try:
            layouts[part] = settle(found[part], order, scheme)
        except Undecided:  # too small or too plain to speak for itself
            layouts[part] = settle(found[part], layouts[main].order, layouts[main].scheme)
    return layouts


def _any_layout(variables: Variables, order: str | None) -> Layout:
    """Labels are the better evidence, but they may be missing or mere placeholders."""
    with suppress(Refusal):
        candidates = variables.labelled()
        if order and len(candidates) == 1:
            return Layout(Candidate(candidates[0].stack), order, None)
        return settle(candidates, order, None)
    return settle(variables.unlabelled(), order, None)


def _describe(layout: Layout, scale: Scale) -> str:
    stack = layout.candidate.stack
    line = (
        f"{len(stack):,} images of {stack.side}x{stack.side} in {stack.name}, "
        f"{values.describe(scale)}, {_how(layout)}"
    )
    if layout.agreement is not None:
        line += f" ({layout.agreement:.0%} of {layout.judged} recognised)"
    return line


def _describe_beside(part: Part, layout: Layout, main: Layout) -> str:
    stack = layout.candidate.stack
    line = f"{part.name.lower()} part of {len(stack):,} in {stack.name}"
    is_alike = (layout.order, layout.scheme) == (main.order, main.scheme)
    return line if is_alike else f"{line}, {_how(layout)}"


def _how(layout: Layout) -> str:
    order = "row by row" if layout.order == "rows" else "column by column"
    labels = layout.candidate.labels
    if labels and layout.scheme:
        return f"{order}; labels in {labels.name}, {labels.describe(layout.scheme)}"
    return order
