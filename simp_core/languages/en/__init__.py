"""English."""

from simp_core.languages.en.language import English

LANGUAGE = English()
