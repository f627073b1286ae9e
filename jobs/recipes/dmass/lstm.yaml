# The paper takes this row from Zhang & Lapata 2017. Their width is 256; this one must hold GloVe's 300.
extends: l4h5.yaml
output: runs/dmass/lstm
model:
  backbone: {kind: lstm, layers: 2, width: 300, dropout: 0.2, min_count: 4}
optimizer: adam
learning_rate: 0.001
max_gradient_norm: 5
