"""Japanese."""

from simp_core.languages.ja.language import Japanese

LANGUAGE = Japanese()
