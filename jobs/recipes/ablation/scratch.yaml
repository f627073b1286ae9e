# The base of the from-scratch arms in benchmarks/ablation.py: a small Transformer that can copy.
extends: base.yaml
output: runs/ablation/scratch
model:
  backbone:
    {kind: transformer, layers: 2, width: 128, heads: 4, hidden: 512, dropout: 0, tokens: subwords,
     vocabulary_size: 4000, copying: true}
  shortlist: 600
steps: 2000
batch_size: 32
learning_rate: 0.002
warmup_steps: 100
checkpoint_every: 1000
