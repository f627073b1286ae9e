# Zhao et al. 2018, Table 2: the Transformer of 4 layers and 5 heads. docs/dmass.md says how to get the data.
output: runs/dmass/l4h5
pairs: runs/dmass-data/wikilarge.parquet
word_vectors: data/glove/glove.840B.300d.txt
validation:
  source: data/turkcorpus/tune.truecase.detok.orig
  references:
    - data/turkcorpus/tune.truecase.detok.simp.0
    - data/turkcorpus/tune.truecase.detok.simp.1
    - data/turkcorpus/tune.truecase.detok.simp.2
    - data/turkcorpus/tune.truecase.detok.simp.3
    - data/turkcorpus/tune.truecase.detok.simp.4
    - data/turkcorpus/tune.truecase.detok.simp.5
    - data/turkcorpus/tune.truecase.detok.simp.6
    - data/turkcorpus/tune.truecase.detok.simp.7
model:
  backbone: {kind: transformer, layers: 4, heads: 5, width: 300, hidden: 2048, dropout: 0.2, min_count: 4}
  names: dslim/bert-base-NER
  memory: null
  controls: false
# The paper gives no length of training, so the best checkpoint is kept.
steps: 200000
checkpoint_every: 5000
batch_size: 64
optimizer: adagrad
learning_rate: 0.1
warmup_steps: 0
decay: none
max_gradient_norm: 4
