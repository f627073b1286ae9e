"""All that is particular to a language. Other packages reach it through `registry`."""
