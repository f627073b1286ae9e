# For `simp sweep`, after jobs/prepare_ja.py: quality against cost for the free search of the bundled Japanese model.
output: runs/ja/beams
grid:
  beam: [1, 2, 4, 8]
simplify: {model: ja, beam_size: "{beam}", min_confidence: 0}
test:
  source: runs/ja-data/tune.source
  references: [runs/ja-data/tune.target]
sari: sentence
scores: [sari, s_bleu]
against: sentences_per_second
