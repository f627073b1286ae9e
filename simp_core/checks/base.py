"""What a check is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from simp_core.languages.analysis import Analysis


class Check(ABC):
    """The guard runs every subclass that a module of this package defines, and reports it by its `name`."""

    name: ClassVar[str]

    @abstractmethod
    def refuses(self, source: Analysis, output: Analysis) -> bool:
        """Tells whether the output has the fault that this check looks for."""
