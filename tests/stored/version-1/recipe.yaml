output: run
pairs:
- pairs.parquet
rules: rules.parquet
validation:
  source: tune.source
  references:
  - tune.target
model:
  backbone:
    kind: transformer
    layers: 1
    width: 16
    heads: 2
    hidden: 16
    dropout: 0
    copying: true
  memory:
    hide: 0.2
  controls: false
critic: {}
steps: 150
learning_rate: 0.02
checkpoint_every: 150
