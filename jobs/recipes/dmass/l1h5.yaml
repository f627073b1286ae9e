extends: l4h5.yaml
output: runs/dmass/l1h5
model:
  backbone: {layers: 1, heads: 5}
