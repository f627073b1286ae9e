"""An endpoint as the options describe it, in a form that processes can share."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import all_languages
from simp_core.languages.suggestions import LexiconRule
from simp_core.lexicon.lists import UserLists
from simp_core.model.folder import LEXICON, find_model
from simp_core.options import Options
from simp_core.rules.importing import read_rules
from simp_core.rules.lexicon import read_lexicon
from simp_core.rules.table import RuleTable
from simp_core.systems.base import Proposer
from simp_core.systems.endpoint.prompt import Prompt


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    prompt: Prompt
    lexicons: Mapping[str, Sequence[LexiconRule]]
    added_rules: RuleTable | None
    rules = None

    @classmethod
    def read(cls, url: str, options: Options) -> Self:
        if find_spec("openai") is None:
            raise InputError("--endpoint needs the openai library: install simp with its extra 'endpoint'")
        prompt = Prompt.read(options.prompt, options.level)
        lexicons = {code: read_lexicon(path) for code, path in _lexicon_paths().items()}
        return cls(url, options.model, prompt, lexicons, read_rules(options.rules) if options.rules else None)

    def proposer(self, lists: UserLists) -> Proposer:
        from simp_core.systems.endpoint.proposer import EndpointProposer  # This imports the extra.

        return EndpointProposer(self.url, self.model, self.prompt, self.lexicons, self.added_rules, lists)


def fingerprint(options: Options) -> str:
    """Changes with the address, the model's name, the prompt, and the lists that simp brings."""
    lists = [*_lexicon_paths().values(), *map(str, sorted(Path(__file__).parent.glob("*.txt")))]
    prompt = Prompt.read(options.prompt, options.level)
    parts = [options.endpoint, options.model, prompt, [storage.checksum(path) for path in lists]]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _lexicon_paths() -> dict[str, str]:
    """A language's bundled model has its code for a name. A language may have no model, or no lexicon."""
    paths = {}
    for code in all_languages():
        with suppress(InputError):
            paths[code] = storage.join(find_model(code), LEXICON)
    return {code: path for code, path in paths.items() if storage.is_file(path)}
