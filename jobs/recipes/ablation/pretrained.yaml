# The base of the pretrained arms in benchmarks/ablation.py.
extends: base.yaml
output: runs/ablation/pretrained
steps: 600
