"""What loads as a waypoint, flat or keyed by classifier."""

from __future__ import annotations

from dataclasses import replace

from migrate.model.loading.schema import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    TEXT,
    Shape,
    list_of,
    optional,
    record,
    whole_number,
    with_all,
)

_RELATIONS = ("below", "above", "leftOf", "rightOf", "childOf", "containsChild")
_BESIDE = (*_RELATIONS, "containsDescendants", "index")


def _block(texts: str, flags: str = "", numbers: str = "") -> Shape:
    kinds = ((texts, TEXT), (flags, BOOLEAN), (numbers, INTEGER))
    fields = {name: optional(kind) for names, kind in kinds for name in names.split()}
    advice = dict.fromkeys(_BESIDE, "Outdent it, so that it stands beside the block.")
    return optional(record(fields, f"{texts.split()[0]}: Home", advice=advice))


_MAESTRO = "textRegex resourceIdRegex accessibilityTextRegex classNameRegex hintTextRegex"
_SELECTOR_FIELDS = {
    "androidAccessibility": _block(
        "textRegex classNameRegex resourceIdRegex uniqueId composeTestTagRegex hintTextRegex "
        "contentDescriptionRegex labeledByTextRegex stateDescriptionRegex paneTitleRegex "
        "roleDescriptionRegex",
        "isEnabled isClickable isCheckable isChecked isSelected isFocused isEditable "
        "isScrollable isPassword isHeading isMultiLine",
        "inputType collectionItemRowIndex collectionItemColumnIndex",
    ),
    "androidMaestro": _block(_MAESTRO, "clickable enabled focused checked selected"),
    "androidView": ANYTHING,
    "web": _block(
        "ariaNameRegex ariaRole ariaDescriptorRegex cssSelector dataTestId",
        numbers="headingLevel nthIndex",
    ),
    "compose": _block(
        "textRegex testTag role editableTextRegex contentDescriptionRegex toggleableState",
        "isEnabled isFocused isSelected isPassword",
    ),
    "iosMaestro": _block(_MAESTRO, "focused selected"),
    "iosAxe": _block(
        "labelRegex roleRegex subroleRegex valueRegex uniqueId typeRegex titleRegex customAction",
        "enabled",
    ),
    "index": optional(INTEGER),
}
_SELECTOR = record(_SELECTOR_FIELDS, "iosMaestro: {textRegex: Home}")
_SELECTOR_FIELDS.update(
    dict.fromkeys(_RELATIONS, optional(_SELECTOR)),
    containsDescendants=optional(list_of(_SELECTOR, "a list", "each selector after a `-`")),
)
_COUNT = Shape(str, "1 or more", "`KEY: 1`", test=lambda text: (whole_number(text) or 0) > 0)
_CONDITION = record(
    {"description": optional(TEXT), "minCount": _COUNT, "selector": optional(_SELECTOR)},
    "selector:",
)
_CONDITIONS = dict.fromkeys(
    ("required", "forbidden"), list_of(_CONDITION, "a list", "`- selector:` below it, or `[]`")
)
_EXAMPLE = record(
    {"file": TEXT, "capturedAt": optional(TEXT), "source": optional(TEXT), "device": ANYTHING},
    "file: home.json",
    required=("file",),
)
_BLOCK = Shape(
    dict,
    "a block, since it is read as a classifier",
    "`required:` below it, or remove it",
    fields={**_CONDITIONS, "route": optional(TEXT), "example": optional(_EXAMPLE)},
)

WAYPOINT = record(
    {"id": TEXT, "description": TEXT, "route": TEXT, **with_all(_BLOCK)},
    "id: shop/home",
    each=_BLOCK,
    required=("id",),
)
FLAT_WAYPOINT = replace(
    WAYPOINT,
    fields={"id": TEXT, "description": optional(TEXT), "route": optional(TEXT), **_CONDITIONS},
    each=ANYTHING,
)
