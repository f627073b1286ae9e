extends: l4h5.yaml
output: runs/dmass/l3h5
model:
  backbone: {layers: 3, heads: 5}
