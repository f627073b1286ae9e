# The sweep of beams.yaml for the default system, which judges each edit. docs/speed.md says how its outputs are judged.
extends: beams.yaml
output: runs/en/judged-beams
grid:
  level: [medium, strong]
simplify: {min_confidence: null}
