"""The rule memory: entries that training stored, and entries made on demand."""
