"""What is not language, and must come through character for character: addresses, code and markup."""

import re

from simp_core.documents.sentences import Span

_PROTECTED = re.compile(
    r"""
      `[^`]{1,200}`
    | (?=[\w<{$!\[*&.+~/=@\#-])(?:  # how all of these start, so that any other character costs one test
          </?[A-Za-z!?][^<>]{0,300}>
        | \{\{[^{}]{1,100}\}\} | \$?\{[^{}\s]{1,100}\}
        | !?\[[^\[\]]{1,200}\]\([^()\s]{1,500}\)
        | \*{1,3}[^*\s][^*]{0,200}(?<!\s)\*{1,3}
        | &\#?\w{2,8};
        | (?<![\w.+-])(?:
              (?:[a-z]{2,10}://|www\.)[!-~]*[\w/=#]                # a link
            | [\w.+-]+@[\w-]+(?:\.[\w-]+)+                         # an email address
            | [A-Za-z][\w-]+(?:\.[\w-]+)*\.[a-z]{2,4}\b(?:/[!-~]*[\w/])?  # a domain or a file name
            | (?:~|\.{1,2})?/[\w.-]+/[\w./-]*[\w/] | [A-Z]:\\[!-~]*\w  # a path
            | =?[A-Za-z_][\w.]*\((?!e?s\))[^()\s]{0,100}\)         # a call, but not "tenant(s)"
            | \w*_\w+ | --[a-z][\w-]* | [@\#][A-Za-z]\w+
        )
    )
    """,
    re.VERBOSE | re.ASCII,
)


def protected_spans(text: str) -> list[Span]:
    return [match.span() for match in _PROTECTED.finditer(text)]
