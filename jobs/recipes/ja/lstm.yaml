# The neural system of Maruyama & Yamamoto 2017: two layers of 500, over words, without copying.
extends: base.yaml
output: runs/ja/lstm
rules: null
model:
  backbone: {kind: lstm, layers: 2, width: 500, dropout: 0.1, tokens: words, min_count: 1}
hide_words: 0
steps: 1200
learning_rate: 0.002
warmup_steps: 50
