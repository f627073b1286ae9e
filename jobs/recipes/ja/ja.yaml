# The last stage of the bundled model dwells on the pairs that change. `make model-ja` runs all four.
extends: mixed.yaml
output: runs/ja/ja
start_from: runs/ja/critic/model
pairs:
  - {path: runs/ja-data/t15.parquet, weight: 0.4}
  - runs/ja-data/t15-changed.parquet
  - {path: runs/ja-data/t23.parquet, weight: 0.45}
optimizer: muon
steps: 1400
batch_size: 96
learning_rate: 0.0011
checkpoint_every: 700
seed: 3
model:
  beam_size: 2
