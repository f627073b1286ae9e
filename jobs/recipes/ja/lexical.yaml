system: lexical
output: runs/ja/lexical
language: ja
pairs: runs/ja-data/t15.parquet
rules: runs/ja-data/paraphrases.parquet
vocabulary: runs/ja-data/beginner.txt
