extends: l4h5.yaml
output: runs/dmass/l4h1
model:
  backbone: {layers: 4, heads: 1}
