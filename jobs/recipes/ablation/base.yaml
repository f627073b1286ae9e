# What the other recipes of benchmarks/ablation.py share.
pairs:
  - {path: runs/en-data/turkcorpus.parquet, weight: 0.9}
  - {path: runs/en-data/onestop.parquet, weight: 0.9}
  - {path: runs/en-data/wikipedia.parquet, weight: 0.35}
  - {path: runs/en-data/medical.parquet, weight: 0.3}
  - {path: runs/en-data/wikisplit.parquet, weight: 0.15}
rules: runs/en-data/rules.parquet
vocabulary: runs/en-data/core.txt
validation:
  source: runs/en-data/tune/turkcorpus.orig
  references:
    - runs/en-data/tune/turkcorpus.0
    - runs/en-data/tune/turkcorpus.1
    - runs/en-data/tune/turkcorpus.2
    - runs/en-data/tune/turkcorpus.3
    - runs/en-data/tune/turkcorpus.4
    - runs/en-data/tune/turkcorpus.5
    - runs/en-data/tune/turkcorpus.6
    - runs/en-data/tune/turkcorpus.7
model:
  backbone:
    name: google/flan-t5-small
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
    adapter_rank: 16
  memory: null
  shortlist: 4000
  beam_size: 1
  levels:
    light: {length: 0.95, similarity: 0.6, difficulty: 0.55}
    medium: {length: 0.9, similarity: 0.47, difficulty: 0.65, split_over: 29}
    strong: {length: 0.8, similarity: 0.45, difficulty: 0.6, split_over: 18}
batch_size: 16
learning_rate: 0.0015
checkpoint_every: 400
keep: last
