extends: dmass.yaml
output: runs/dmass/dmass-dcss
critic: {form: paper}
