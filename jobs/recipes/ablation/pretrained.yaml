# The base of the pretrained arms in benchmarks/ablation.py: the bundled recipe without its memory.
extends: ../en.yaml
output: runs/ablation/pretrained
model:
  memory: null
steps: 600
precision: bfloat16  # On a CPU without bfloat16 instructions, float32 is faster.
