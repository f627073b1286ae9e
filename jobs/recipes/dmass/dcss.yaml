extends: l4h5.yaml
output: runs/dmass/dcss
rules: runs/dmass-data/simple-ppdb.parquet
critic: {form: paper}
