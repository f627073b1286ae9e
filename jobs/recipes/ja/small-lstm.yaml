# The LSTM of bands.yaml, which is small so that 16 of them train in minutes.
extends: lstm.yaml
output: runs/ja/small-lstm
vocabulary: null
model:
  backbone: {layers: 1, width: 128}
  shortlist: 1000
steps: 600
batch_size: 32
learning_rate: 0.01
checkpoint_every: 600
precision: float32
