"""The quick looks that spare the guard its slow ones must never hide anything from it."""

import pytest

from simp_core.languages.base import Language
from simp_core.languages.registry import get_language

EN = get_language("en")


@pytest.mark.parametrize(
    "text",
    [
        "Commence with Dr. O’Neil's B12, said the WHO in May.",
        'Zanzibar won. "Twenty" of the First Army can\'t, and I met Élodie: Subsequently we left.',
    ],
)
def test_names_are_those_of_the_whole_analysis(text):
    expected = [word._replace(forms=word.forms[:2]) for word in Language.names(EN, text)]
    assert EN.names(text) == expected != []


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("You have to stay.", "You may stay."),
        ("Prices have gone up.", "Prices have gone down."),
        ("It is shut for good.", "It is shut for a short time."),
    ],
)
def test_opposites_are_found_in_phrases_too(source, output):
    assert EN.swaps_opposites(source, output)


@pytest.mark.parametrize(
    "words",
    [
        *("hourly", "daily", "every day", "per diem", "weekly", "fortnightly", "monthly", "quarterly"),
        *("yearly", "annually", "per annum", "biennial", "once a term", "twice"),
    ],
)
def test_every_kind_of_interval_is_found(words):
    assert EN.intervals(f"It is paid {words}.")
