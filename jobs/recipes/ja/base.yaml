# A Transformer that can copy, on the 40,000 T15 pairs. The recipes beside it go on from its model.
output: runs/ja/base
pairs: runs/ja-data/t15.parquet
rules: runs/ja-data/t15-rules.parquet
vocabulary: runs/ja-data/core.txt
validation:
  source: runs/ja-data/quick-tune.source
  references: [runs/ja-data/quick-tune.target]
model:
  language: ja
  backbone:
    {kind: transformer, layers: 2, width: 256, heads: 4, hidden: 512, dropout: 0, tokens: subwords,
     vocabulary_size: 9000, min_count: 3, copying: true}
  memory: null
  controls: false
  shortlist: 2500
  max_tokens: 100
hide_words: 0.1
steps: 1500
batch_size: 64
learning_rate: 0.002
warmup_steps: 150
checkpoint_every: 500
keep: last
precision: bfloat16  # On a CPU without bfloat16 instructions, float32 is faster.
