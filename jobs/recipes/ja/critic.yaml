# The third stage of the bundled model: the critic is added.
extends: mixed.yaml
output: runs/ja/critic
start_from: runs/ja/mixed/model
pairs:
  - runs/ja-data/t15.parquet
  - {path: runs/ja-data/t23.parquet, weight: 0.2}
critic: {}
steps: 600
learning_rate: 0.0005
checkpoint_every: 300
seed: 2
