# The base of the pretrained arms in benchmarks/ablation.py.
extends: base.yaml
output: runs/ablation/pretrained
steps: 600
precision: bfloat16  # On a CPU without bfloat16 instructions, float32 is faster.
