# The first stage of the bundled English model, on public corpora. `make model-en` runs all stages.
output: runs/en/public
pairs:
  - runs/en-data/refined/turkcorpus.parquet
  - runs/en-data/refined/onestop.parquet
  - runs/en-data/refined/wikipedia.parquet
  - runs/en-data/refined/medical.parquet
  - {path: runs/en-data/refined/wikisplit.parquet, weight: 0.5}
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
    adapter_rank: 64
  memory: null
  shortlist: 2000
steps: 700
batch_size: 16
precision: bfloat16
learning_rate: 0.001
decay: none
checkpoint_every: 700
keep: last
