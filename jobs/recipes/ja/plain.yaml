# Table IV's Transformer without memory and critic. It gets as many steps as dmass-dcss.yaml.
extends: base.yaml
output: runs/ja/plain
start_from: runs/ja/base/model
steps: 300
learning_rate: 0.0007
warmup_steps: 30
seed: 1
