extends: l4h5.yaml
output: runs/dmass/l2h5
model:
  backbone: {layers: 2, heads: 5}
