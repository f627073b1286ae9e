# The second stage, mostly on the model-written pairs of formal prose.
extends: public.yaml
output: runs/en/formal
start_from: runs/en/public/model
pairs:
  - runs/en-data/refined/formal.parquet
  - {path: runs/en-data/refined/turkcorpus.parquet, weight: 0.2}
  - {path: runs/en-data/refined/onestop.parquet, weight: 0.3}
model:
  shortlist: 3500
steps: 660
checkpoint_every: 330
seed: 1
