# For `simp sweep`: the 32 models of Tables VI and VII in Maruyama & Yamamoto 2017.
output: runs/ja/bands
grid:
  system: [small-lstm, phrase-based]
  band: [0.0-0.4, 0.4-0.6, 0.6-0.8, 0.8-1.0]
  size: [2000, 4000, 6000, 8000]
train:
  recipe: jobs/recipes/ja/{system}.yaml
  pairs: runs/ja-data/bands/{band}-{size}.parquet
  validation:
    source: runs/ja-data/bands/{band}-{size}.source
    references: ["runs/ja-data/bands/{band}-{size}.target"]
test:
  source: runs/ja-data/bands/test.source
  references: [runs/ja-data/bands/test.target]
sari: sentence
scores: [s_bleu, sari]
