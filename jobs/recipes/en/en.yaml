# The last stage, which adds the rule memory and gives the bundled model.
extends: formal.yaml
output: runs/en/en
start_from: runs/en/formal/model
pairs:
  - runs/en-data/refined/formal.parquet
  - runs/en-data/refined/plain.parquet
  - {path: runs/en-data/refined/turkcorpus.parquet, weight: 0.6}
  - {path: runs/en-data/refined/onestop.parquet, weight: 0.7}
  - {path: runs/en-data/refined/medical.parquet, weight: 0.5}
  - {path: runs/en-data/refined/wikipedia.parquet, weight: 0.1}
rules: runs/en-data/refined/rules.parquet
vocabulary: runs/en-data/refined/core.txt
model:
  memory: {layer: 6, hide: 0.2}
  shortlist: 4000
  beam_size: 4
  levels:
    light: {length: 0.95, similarity: 0.7, difficulty: 0.7, split_over: 30, caution: 2}
    medium: {length: 0.9, similarity: 0.7, difficulty: 0.65, split_over: 18, caution: 1}
    strong: {length: 0.9, similarity: 0.5, difficulty: 0.55, split_over: 15, caution: 1}
steps: 1150
checkpoint_every: 1150
learning_rate: 0.0006
decay: linear
seed: 2
