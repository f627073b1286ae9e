"""The proposers. A model folder names its system, which is the module of that name here."""
