extends: plain.yaml
output: runs/ja/dmass-dcss
model:
  memory: {layer: 2, hide: 0.2}
critic: {}
