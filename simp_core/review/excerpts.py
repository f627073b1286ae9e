"""Shortens the text that is shown beside a sentence or a word."""

_LONGEST_WORD = 20


def start_of(text: str, size: int) -> str:
    """Gives about so many characters, cut at a space if one is near."""
    if len(text) <= size:
        return text
    space = text.rfind(" ", size - _LONGEST_WORD, size + 1)
    return text[: space if space > 0 else size] + "…"


def end_of(text: str, size: int) -> str:
    return start_of(text[::-1], size)[::-1]
