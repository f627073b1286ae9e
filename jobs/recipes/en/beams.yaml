# For `simp sweep`, after jobs/prepare_en.py: quality against cost for the free search of the bundled English model.
output: runs/en/beams
grid:
  model: [en]
  level: [light, medium, strong]
  beam: [1, 2, 4, 8]
simplify: {model: "{model}", level: "{level}", beam_size: "{beam}", min_confidence: 0}
test:
  source: runs/en-data/tune/asset.orig
  references:
    - runs/en-data/tune/asset.0
    - runs/en-data/tune/asset.1
    - runs/en-data/tune/asset.2
    - runs/en-data/tune/asset.3
    - runs/en-data/tune/asset.4
    - runs/en-data/tune/asset.5
    - runs/en-data/tune/asset.6
    - runs/en-data/tune/asset.7
    - runs/en-data/tune/asset.8
    - runs/en-data/tune/asset.9
scores: [sari, copied]
against: sentences_per_second
