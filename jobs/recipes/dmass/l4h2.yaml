extends: l4h5.yaml
output: runs/dmass/l4h2
model:
  backbone: {layers: 4, heads: 2}
