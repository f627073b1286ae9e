"""The public corpora, rules and word lists, and how to fetch them."""
