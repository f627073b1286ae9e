"""Turns sentences on standard input into the JSON Lines that `train_tagger.py` learns from.

It needs spaCy and its model en_core_web_sm, and nothing of simp.
"""

import json
import sys

import spacy

pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
sentences = (line.strip() for line in sys.stdin if 3 < len(line.split()) < 60)
for parsed in pipeline.pipe(sentences, batch_size=256):
    tokens = [(t.idx, t.idx + len(t), t.tag_, t.dep_, t.head.i) for t in parsed]
    print(json.dumps({"text": parsed.text, "tokens": tokens}))
