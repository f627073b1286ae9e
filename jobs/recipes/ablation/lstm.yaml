extends: scratch.yaml
model:
  backbone: {kind: lstm, layers: 2, width: 128, dropout: 0, tokens: subwords, vocabulary_size: 4000, copying: true}
