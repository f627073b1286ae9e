# The second stage, mostly on the model-written pairs.
extends: public.yaml
output: runs/en/formal
start_from: runs/en/public/model
pairs:
  - runs/en-data/refined/formal.parquet
  - runs/en-data/refined/plain.parquet
  - {path: runs/en-data/refined/turkcorpus.parquet, weight: 0.3}
  - {path: runs/en-data/refined/onestop.parquet, weight: 0.3}
  - {path: runs/en-data/refined/wikipedia.parquet, weight: 0.1}
model:
  shortlist: 3500
steps: 1300
checkpoint_every: 1300
learning_rate: 0.0008
seed: 1
