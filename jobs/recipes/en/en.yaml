# The last stage, which adds the rule memory and gives the bundled model.
extends: formal.yaml
output: runs/en/en
start_from: runs/en/formal/model
rules: runs/en-data/refined/rules.parquet
vocabulary: runs/en-data/refined/core.txt
model:
  memory: {layer: 6, hide: 0.2}
  shortlist: 4000
steps: 1500
checkpoint_every: 750
learning_rate: 0.0006
decay: linear
seed: 2
