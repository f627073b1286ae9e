# The second stage of the bundled model: the memory is added, and the pairs of T23.
extends: base.yaml
output: runs/ja/mixed
start_from: runs/ja/base/model
pairs:
  - runs/ja-data/t15.parquet
  - {path: runs/ja-data/t23.parquet, weight: 0.7}
rules: runs/ja-data/rules.parquet
model:
  memory: {layer: 2, hide: 0.2}
steps: 1800
learning_rate: 0.0012
warmup_steps: 50
seed: 1
