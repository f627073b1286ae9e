extends: l4h5.yaml
output: runs/dmass/dmass
rules: runs/dmass-data/simple-ppdb.parquet
model:
  memory: {layer: 1, candidates: 15}
