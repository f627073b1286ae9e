system: phrase-based
output: runs/ja/phrase-based
language: ja
pairs: runs/ja-data/t15.parquet
validation:
  source: runs/ja-data/quick-tune.source
  references: [runs/ja-data/quick-tune.target]
