"""Emotion classes as binary arousal and valence.

Neutral, sad, happy and angry follow Shah et al.; the rest are this project's convention.
"""

# Each class's names, whether its arousal is high, and whether its valence is positive.
_CLASSES: dict[tuple[str, ...], tuple[bool | None, bool | None]] = {
    ("neutral", "neutrality", "neu"): (False, True),
    ("sad", "sadness"): (False, False),
    ("happy", "happiness", "joy", "hap"): (True, True),
    ("angry", "anger", "ang"): (True, False),
    ("calm", "calmness"): (False, True),
    ("bored", "boredom"): (False, False),
    ("fearful", "fear", "afraid", "fea"): (True, False),
    ("disgusted", "disgust", "dis"): (None, False),
    ("surprised", "surprise", "sur"): (True, None),
}

AROUSAL = {name: high for names, (high, _) in _CLASSES.items() for name in names}
"""By lower-case label: True for high, False for low, None for a class that is left out."""
VALENCE = {name: positive for names, (_, positive) in _CLASSES.items() for name in names}
"""Likewise: True for positive."""
USUAL_NAMES = {name: names[0] for names in _CLASSES for name in names}
"""The name that the corpus readers give each class, by any of its lower-case synonyms."""


def is_neutral(label: str) -> bool:
    """Whether a label is a name of the neutral class."""
    return USUAL_NAMES.get(label.lower()) == "neutral"
