# What `simp data` fetches. Each file is stored as `path`, and comes from `base` plus `remote` or its own name.

turkcorpus:
  what: "2,000 tune and 359 test sources with 8 references"
  credit: "Xu et al. 2016"
  licence: "GPL-3.0"
  base: https://raw.githubusercontent.com/feralvam/easse/6a4352ec299ed03fda8ee45445ca43d9c7673e89/easse/resources/data/test_sets/turkcorpus/
  files:
    - {path: turkcorpus/test.truecase.detok.orig, sha256: "b5a794c4099ee24c8412d30bd2336fe8d587e571b0f38c0c923ddf8641ae6c2e"}
    - {path: turkcorpus/test.truecase.detok.simp.0, sha256: "2e8f64bf4f5a58c5d7a473bbc1b36ae2771598acff767e7d6815391a1608382e"}
    - {path: turkcorpus/test.truecase.detok.simp.1, sha256: "c683727c987fc48955d81f207837772b913cd487c17cb9337ccb181454cb543f"}
    - {path: turkcorpus/test.truecase.detok.simp.2, sha256: "7490b54a5736d8a742c873019f7c36b5425bc74b36fc2545fdea3ead49dfd3fd"}
    - {path: turkcorpus/test.truecase.detok.simp.3, sha256: "cd7ff9305517282f0555abc722bacbb85c6b0c5bf87a2adb0b1a79af79fd86c3"}
    - {path: turkcorpus/test.truecase.detok.simp.4, sha256: "b57581698db1982d8014bcda2a27e60ac06260384f531dfc91541d0ee01b7279"}
    - {path: turkcorpus/test.truecase.detok.simp.5, sha256: "35bb41fb38ffc3cd155050e63557b55b580e59b5492bd1fcd319ade3b57b5854"}
    - {path: turkcorpus/test.truecase.detok.simp.6, sha256: "4b786e3df6f062af311f2b935311f5d083010d878285688072999ec90c1144db"}
    - {path: turkcorpus/test.truecase.detok.simp.7, sha256: "7e110fc10f9aee696fea42c091840561d2b147dd18056ee826363d661befe1d8"}
    - {path: turkcorpus/tune.truecase.detok.orig, sha256: "51da01391e402cac65656d4e09961e681e74c6090ca1ffbbb8b5b44f80cd45d5"}
    - {path: turkcorpus/tune.truecase.detok.simp.0, sha256: "09e6f72b9383ed8691126f521598b390d7933d5692ebe2ca4489b1aa6cc1bfbe"}
    - {path: turkcorpus/tune.truecase.detok.simp.1, sha256: "b1dc8cde1d0cc7a929b6f23258459836da78efe649abd8417dcdf13dac7ed865"}
    - {path: turkcorpus/tune.truecase.detok.simp.2, sha256: "f26c894636a70a886f847388989d12afa5e58bf32da20f44fb216a9808976bd7"}
    - {path: turkcorpus/tune.truecase.detok.simp.3, sha256: "53ee129a77056026741438265f7964e797f28ed894a5e4930901cc71c682fdce"}
    - {path: turkcorpus/tune.truecase.detok.simp.4, sha256: "74460d79323af3bf037b8cda7e535ef67b3a909a772ce85ab5158e5cd9131eaa"}
    - {path: turkcorpus/tune.truecase.detok.simp.5, sha256: "e9125867a9b27eb620cb801ec7b14646f0105ed57462455ae0af8ed0e4107445"}
    - {path: turkcorpus/tune.truecase.detok.simp.6, sha256: "c7f1338863e0a2bc838473ebe70ad12951b34546d518cc01afec3c840d71f63e"}
    - {path: turkcorpus/tune.truecase.detok.simp.7, sha256: "e02d706d0adbe124dd71deb2326e4acc6f70a8a771df8b6732c35e7b13d47b6d"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.norm, remote: legacy/test.8turkers.tok.norm, sha256: "5a45e4deb23524dbd06fae0bbaf4a547df8c5d982bf4c9867c0f1462ed99ac46"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.0, remote: legacy/test.8turkers.tok.turk.0, sha256: "33399612ddb7ec4f0cd798508ea2928a3ab9b2ec3a9e524a4d5a0da44bf1425a"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.1, remote: legacy/test.8turkers.tok.turk.1, sha256: "6ea0d23083ce25c7cceb19f4e454ddde7d8b4010243d7af2ab0a96884587e79b"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.2, remote: legacy/test.8turkers.tok.turk.2, sha256: "abe871f586783f6e2273557fbc1ed203b06e5a5c2a52da260113c939ce1e79e3"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.3, remote: legacy/test.8turkers.tok.turk.3, sha256: "b4387233b14c123c7cef8d15c2ee7c68244fedb10e6e37008c0eed782b98897e"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.4, remote: legacy/test.8turkers.tok.turk.4, sha256: "1abf53f4dc075660322be772b40cdd26545902d5a7fa8746a460ea55301dd847"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.5, remote: legacy/test.8turkers.tok.turk.5, sha256: "3bbb08c71bbf692a2b7f2b6421a833397f96574fb9d7ff1dfd2c0f52ea0c52d6"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.6, remote: legacy/test.8turkers.tok.turk.6, sha256: "d100c0a63c9a01cde27694f18275e760d3f77bcd8b46ab9f6f832e8bc37c4857"}
    - {path: turkcorpus/tokenized/test.8turkers.tok.turk.7, remote: legacy/test.8turkers.tok.turk.7, sha256: "e1956804ef69855a83a6c214acd07373533dad31615de0254ec60e3d0dbbedac"}

asset:
  what: "the same sources with 10 references"
  credit: "Alva-Manchego et al. 2020"
  licence: "CC BY-NC 4.0, not for commercial use"
  base: https://raw.githubusercontent.com/feralvam/easse/6a4352ec299ed03fda8ee45445ca43d9c7673e89/easse/resources/data/test_sets/asset/
  files:
    - {path: asset/asset.test.orig, sha256: "673ceb2672a37168a52040d75e16f9ffd1e3777b9f68e19207f2adf6542723f1"}
    - {path: asset/asset.test.simp.0, sha256: "66f36029d0c732eb92886021faefe531c6cfd0a32bdbe7ae4aa97fd45bd1b046"}
    - {path: asset/asset.test.simp.1, sha256: "d323ceb364abbe84c79b14b028aa1ff563cd94955fbab19049612548dbb0f83f"}
    - {path: asset/asset.test.simp.2, sha256: "786b55f8425ce4a993e98be5e2bea9ef87bf536b96dc13f7a57c4733fdb63e06"}
    - {path: asset/asset.test.simp.3, sha256: "e211c9e2ede1dfe315097132dbe4feda76b309bdc636a5394cb5d2664ba5bf52"}
    - {path: asset/asset.test.simp.4, sha256: "37be9cf0592c0f68d87848dc9c442fe62f344518c1993896c00788bf943b755d"}
    - {path: asset/asset.test.simp.5, sha256: "8485210573a3bd76116de8e978b227677c6c207111a4938729397c4e603dfa46"}
    - {path: asset/asset.test.simp.6, sha256: "f0cb3ab823d23203ea044f81bd7e67cc823db0632095e43b78a54a9891a0b0a8"}
    - {path: asset/asset.test.simp.7, sha256: "35cbb8b9964252a1470607634f19ad946c6bc2951b3e500eedd826baf12bd3c8"}
    - {path: asset/asset.test.simp.8, sha256: "047b6419590b88f93b435d3177bba1883dc9c0dc178676e48470b408236446f4"}
    - {path: asset/asset.test.simp.9, sha256: "3f5745e4f2743563b88ea4284ec35fa4ddb68d62de80b63ffb87751b998fe6b8"}
    - {path: asset/asset.valid.orig, sha256: "83dca90b5c53365a9c4a70222aed129c6df3c3f6b5da82ee94312e179b93fff1"}
    - {path: asset/asset.valid.simp.0, sha256: "27b0c4a40c91b875c82a8ed76ff7cf0476b03a3a6998a2e3ef6e18000efda624"}
    - {path: asset/asset.valid.simp.1, sha256: "5043e9db5934c3d538b91f56d23466177813896da10f153d2b16c0c415ac5e84"}
    - {path: asset/asset.valid.simp.2, sha256: "578dd487cf03f6f66bb4acd2c44b464c3ac9fb42dc64b8e6afd391778ebc7ea7"}
    - {path: asset/asset.valid.simp.3, sha256: "4ab95ba6f7a60adde2f57201c0b749384ce64c97f8378fb0ab185367709a8386"}
    - {path: asset/asset.valid.simp.4, sha256: "f6f1d4bf9f87b532b37d7f5700ec384f817dba10247c91df629e1f6eee6c3aa9"}
    - {path: asset/asset.valid.simp.5, sha256: "182114cfbb2960358b0e2d71737ead9a2abb0c27d3f65281335f079ae4447e3b"}
    - {path: asset/asset.valid.simp.6, sha256: "aba27b505dad048982e902a04c4ffc5ab9e926b38d2383920aea798fd42de376"}
    - {path: asset/asset.valid.simp.7, sha256: "73d7983107eca6b98a9aec62ea75ea8d5adf313755b7e105608f212dead124cd"}
    - {path: asset/asset.valid.simp.8, sha256: "58f8e1109d87a4e3c5403705b8782750bb849cb8389a698156e00ca6512dd5c4"}
    - {path: asset/asset.valid.simp.9, sha256: "35a861e174ce5458fdcd1866e49aa84297fcb6b51fd98d6633b71932a646832e"}

published-outputs:
  what: "test outputs of published systems"
  credit: "each system's authors, collected by EASSE"
  licence: "that of each system"
  base: https://raw.githubusercontent.com/feralvam/easse/6a4352ec299ed03fda8ee45445ca43d9c7673e89/easse/resources/data/system_outputs/turkcorpus/test/
  files:
    - {path: published-outputs/ACCESS.txt, remote: ACCESS, sha256: "df5c5cc11148cf51aa38631368ecba45610e31f9bdddd6423db78dbc4bc4b233"}
    - {path: published-outputs/DMASS-DCSS.txt, remote: DMASS-DCSS, sha256: "a373e8f335ecce2e3dfcaa4a0118578489ec093e841357d346dbf6d581a38d5a"}
    - {path: published-outputs/Dress-Ls.txt, remote: Dress-Ls, sha256: "ebbf345153696c4e7cc067ef0a15271b87607c62d48d4a1e1a624721232daa23"}
    - {path: published-outputs/Dress.txt, remote: Dress, sha256: "b03b5a72d22d399da67d35edf68de2bffa1264e2ad192baa0f453531d1580ea7"}
    - {path: published-outputs/EditNTS.txt, remote: EditNTS, sha256: "086ce4942c7c34ddace803d8d8f42c850b3a89a95507a343c558f2ce519cec53"}
    - {path: published-outputs/Hybrid.txt, remote: Hybrid, sha256: "9dd4d83f653cd427edc2de37fa872d3f60edc955d9369a3cac780fe2496025c5"}
    - {path: published-outputs/PBMT-R.txt, remote: PBMT-R, sha256: "4a54ff0c078301baae32ecd00c1608b111f11e8872457e08f94c6f409a4a9b54"}
    - {path: published-outputs/SBMT-SARI.txt, remote: SBMT-SARI, sha256: "b55f9070e7caea3f20ee310387cbd64bab60bf79d05f6290c6306d1fea20c666"}
    - {path: published-outputs/tokenized/DCSS.txt, remote: tok.low/DCSS.tok.low, sha256: "2dcecfc51ab437cc3d0bcd5b3089036215e75df4b952eb0c6f6aa784b7d917ca"}
    - {path: published-outputs/tokenized/DMASS-DCSS.txt, remote: tok.low/DMASS-DCSS.tok.low, sha256: "e435211adc3cc634d8b2c99d7451acf4a9897c3a928ee420fc4b2758d1d4ea02"}
    - {path: published-outputs/tokenized/DMASS.txt, remote: tok.low/DMASS.tok.low, sha256: "cd62c9d71d5cd62308573945dc5eb9d2ca5395e77ca84c23b0ea41be626a6292"}
    - {path: published-outputs/tokenized/Dress-Ls.txt, remote: tok.low/Dress-Ls.tok.low, sha256: "6dee0cfdac93d291842d253b9f526f9a4624b4891dc5e6b228d4ec64837567ae"}
    - {path: published-outputs/tokenized/Dress.txt, remote: tok.low/Dress.tok.low, sha256: "0522c9e2fe9e211cf75ceb9b9d1d2a2160788b1f171e73fd4cb4bc47a27ba2a0"}
    - {path: published-outputs/tokenized/EncDecA.txt, remote: tok.low/EncDecA.tok.low, sha256: "2fd5a600eeec8ed78c42ea44a2a753b306b64ec7fcba9999fa6e380819abfa67"}
    - {path: published-outputs/tokenized/Hybrid.txt, remote: tok.low/Hybrid.tok.low, sha256: "05f587903052ec7226fbabf9a67f2c47736f09f6fb20caeff62b2d8cf53e1f17"}
    - {path: published-outputs/tokenized/PBMT-R.txt, remote: tok.low/PBMT-R.tok.low, sha256: "b8924bf63a425406fbf6eb6693777fdf15a30423354961b32e43d59b9baf8ff3"}
    - {path: published-outputs/tokenized/SBMT-SARI.txt, remote: tok.low/SBMT-SARI.tok.low, sha256: "57a71aeb66d861bebf370c10f31671f4dc62bc229da9bd9336b9963a4b9c00e8"}

wikilarge:
  what: "296,402 pairs from Wikipedia"
  credit: "Zhang & Lapata 2017"
  licence: "CC BY-SA 3.0"
  base: https://github.com/louismartin/dress-data/raw/master/
  large: true
  files:
    - {path: wikilarge/data-simplification.tar.bz2, unpack: "*/wikilarge/wiki.full.aner.ori.train.*"}

medical:
  what: "6,064 medical pairs from Wikipedia"
  credit: "van den Bercken et al. 2019"
  licence: "CC BY-SA 3.0"
  base: https://raw.githubusercontent.com/myTomorrows-research/public/396442ddffb95ae5464f816084de7b1e3f75fb29/WWW2019/
  files:
    - {path: wikipedia/medical-automatic.tsv.gz, remote: automatic_fully_aligned.txt.gz}
    - {path: wikipedia/medical-expert.tsv.gz, remote: expert_fully_aligned.txt.gz}

onestopenglish:
  what: "about 6,000 pairs rewritten by teachers"
  credit: "Vajjala & Lučić 2018"
  licence: "CC BY-SA 4.0"
  base: https://raw.githubusercontent.com/nishkalavallabhi/OneStopEnglishCorpus/09ec041120a4f457c8e7653f954e4e387f8c8857/Sentence-Aligned/
  files:
    - {path: onestopenglish/ADV-ELE.txt, sha256: "d2fb973aecb9a39a3e9f588d89ea9412a4ef32fcac7dae24ef7d94ab81812773"}
    - {path: onestopenglish/ADV-INT.txt, sha256: "d4836924b53740eab5cf6a555ab7bd95627bcc7c8750bf8336533ee9897c8950"}
    - {path: onestopenglish/ELE-INT.txt, sha256: "284eccf5916d8e50d9b2c80c3de2f4d30d936391c6c4c9010199c42988f2af2f"}

onestopenglish-articles:
  what: "189 news articles"
  credit: "Vajjala & Lučić 2018"
  licence: "CC BY-SA 4.0"
  base: https://github.com/nishkalavallabhi/OneStopEnglishCorpus/archive/
  large: true
  files:
    - {path: onestopenglish/articles/_archive.zip, remote: 09ec041120a4f457c8e7653f954e4e387f8c8857.zip, unpack: "*/Texts-SeparatedByReadingLevel/Adv-Txt/*.txt"}

wikisplit:
  what: "10,000 sentence splits"
  credit: "Botha et al. 2018"
  licence: "CC BY-SA 4.0"
  base: https://raw.githubusercontent.com/google-research-datasets/wiki-split/aecf13f699770acf1329fece017d2d611dc4dd6b/
  files:
    - {path: wikisplit/tune.tsv, sha256: "67118f483438fc9f0ba12e63dc37f0eeff8bbad1873157509ced7e3e46582312"}
    - {path: wikisplit/validation.tsv, sha256: "63931ff45b7d95d60480bdcd466d69894fc02a0ec975cab8d0955e9b8cceb922"}

simple-ppdb:
  what: "4.5 million simplification rules"
  credit: "Pavlick & Callison-Burch 2016"
  licence: "CC BY 3.0 US"
  base: https://web.archive.org/web/20230518id_/https://www.seas.upenn.edu/~nlp/resources/
  large: true
  hint: "The authors' address is reported dead; this is the Internet Archive's capture of 2023-05-18."
  files:
    - {path: rules/simple-ppdb.tgz, sha256: "03a32b1e5f1dd30571737a5a1ca55dfe3ca9fd06e82105a318927066ad49d505"}

simple-ppdb-plus:
  what: "SimplePPDB++, paraphrases with relative complexity"
  credit: "Maddela & Xu 2018"
  licence: "see github.com/mounicam/lexical_simplification"
  base: https://github.com/mounicam/lexical_simplification/raw/master/SimplePPDBpp/
  large: true
  files:
    - {path: rules/simpleppdbpp_xl.tsv.gz}

plainlanguage:
  what: "237 plain-language substitutions"
  credit: "plainlanguage.gov"
  licence: "public domain"
  base: https://raw.githubusercontent.com/GSA/plainlanguage.gov/d0f7df4903ec308a9d11adc531601cd0e617807e/_pages/guidelines/words/
  files:
    - {path: rules/plainlanguage.md, remote: use-simple-words-phrases.md}

ja-lexicon:
  what: "Japanese paraphrases and word levels"
  credit: "Nishihara & Kajiwara 2020"
  licence: "CC BY-SA 4.0"
  base: https://raw.githubusercontent.com/Nishihara-Daiki/lsj/HEAD/data/
  files:
    - {path: rules/ja-paraphrases.tsv, remote: ss.pairwise.ours-B.tsv}
    - {path: vocabulary/ja-word-levels.tsv, remote: word2complexity.tsv}

ngsl:
  what: "the New General Service List"
  credit: "Browne, Culligan & Phillips"
  licence: "CC BY-SA 4.0"
  base: https://raw.githubusercontent.com/lpmi-13/machine_readable_wordlists/32296bbf02154683c82135e3113ae9170bbbbe1e/General/NGSL/
  files:
    - {path: vocabulary/ngsl.json, remote: NGSL.json, sha256: "70c1e37fb3feacc95d28aca8c1d7b6fc29960de8572b9912cc4fbbec806809d2"}

voa:
  what: "the 1,485 words of Special English"
  credit: "Voice of America"
  licence: "US government work"
  base: https://raw.githubusercontent.com/bnspalding/wordlists/b75dd56f7211445414e547e422354a2e1c3146c6/
  files:
    - {path: vocabulary/voa-special-english.txt, remote: voa-special-english.words, sha256: "4d8f875eb812fbd1bb10fdc6502497f82502db80668d2827ae39f411bef82181"}

snow:
  what: "the Easy Japanese corpus T15 and its extension T23"
  credit: "Maruyama & Yamamoto; Katsuta & Yamamoto 2018"
  licence: "CC BY 4.0"
  base: https://filedn.com/lit4DCIlHwxfS1gj9zcYuDJ/SNOW/
  files:
    - {path: snow/T15-2020.1.7.xlsx, sha256: "46f6e788e744876b08ca432c585e2942ac6a8a35c8c9ab6687ed7e371a0bc0ac"}
    - {path: snow/T23-2020.1.7.xlsx, sha256: "71a8923f024c26c28543663b46aab4e9b6af7c2e8f99a8644190942d8f63c7ca"}

glove:
  what: "word vectors, 2 GB"
  credit: "Pennington et al. 2014"
  licence: "see nlp.stanford.edu/projects/glove"
  base: https://nlp.stanford.edu/data/
  large: true
  files:
    - {path: glove/glove.840B.300d.zip}
