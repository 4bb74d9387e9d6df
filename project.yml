title: "Train a multipointer model"
description: >
  From a treebank to an installable wheel. By default on a small invented sample; `--vars.corpus=alpino`
  trains the built-in Dutch model. docs/training.md explains the variables. The workflow `paper`
  runs an experiment from the papers: see docs/papers.md.

vars:
  # sample, alpino, or a name for your own files below
  corpus: "sample"
  # A folder that holds nl-alpino. Without one, the treebank is downloaded.
  treebanks: ""
  # Your own files or folders, in any format that `multipointer convert` reads. One layer is enough.
  train_constituents: ""
  train_dependencies: ""
  dev_constituents: ""
  dev_dependencies: ""
  # How the layers are paired: auto, id, position, or none for separate corpora
  join: "auto"
  lang: "nl"
  # The name of a file in configs/
  config: "joint"
  # 0: as many as the corpus needs, up to the config's number
  steps: 0
  # -1: the CPU
  gpu: -1
  name: "multipointer_sm"
  version: "0.1.0"

  # For the workflow `paper`, which also reads treebanks, steps and gpu. Its corpus is ptb, lctb,
  # zctb, negra, tiger, dptb, craft, craft-traces or pcc.
  # joint or reorder. Default: joint, where the corpus has it.
  recipe: ""
  # Names in configs/variants/, or .cfg files of your own, separated by commas
  variants: ""
  # A text file of word vectors to start from
  word2vec: ""
  seed: 0
  # Train on the first so many sentences. 0: on all.
  limit: 0
  # test or dev
  split: "test"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: ["prepare", "train", "evaluate", "package", "report"]
  paper: ["paper-prepare", "paper-train", "paper-score"]

commands:
  - name: "prepare"
    help: "Join the treebank's layers and write its splits as .spacy files"
    script:
      - >-
        python -m scripts.prepare ${vars.corpus} corpus/${vars.corpus}
        --treebanks "${vars.treebanks}" --join ${vars.join}
        --train-constituents "${vars.train_constituents}" --train-dependencies "${vars.train_dependencies}"
        --dev-constituents "${vars.dev_constituents}" --dev-dependencies "${vars.dev_dependencies}"
    outputs: ["corpus/${vars.corpus}/train.spacy", "corpus/${vars.corpus}/dev.spacy"]
    # Its inputs can be anywhere, so the workflow cannot tell whether they have changed.
    no_skip: true

  - name: "train"
    help: "Train, or go on from the last checkpoint"
    script:
      - >-
        python -m scripts.train configs/${vars.config}.cfg corpus/${vars.corpus}
        training/${vars.corpus}-${vars.config}
        --steps ${vars.steps} --gpu-id ${vars.gpu} --nlp.lang ${vars.lang}
    deps:
      - "configs/${vars.config}.cfg"
      - "corpus/${vars.corpus}/train.spacy"
      - "corpus/${vars.corpus}/dev.spacy"
    outputs: ["training/${vars.corpus}-${vars.config}/model-best"]

  - name: "evaluate"
    help: "Score the dev split, from raw text and from the treebank's words"
    script:
      - >-
        python -m spacy evaluate training/${vars.corpus}-${vars.config}/model-best
        corpus/${vars.corpus}/dev.spacy --gpu-id ${vars.gpu}
        --output metrics/${vars.corpus}-${vars.config}.raw-text.json
      - >-
        python -m spacy_multipointer parse training/${vars.corpus}-${vars.config}/model-best
        corpus/${vars.corpus}/dev.spacy -o metrics/${vars.corpus}-${vars.config}.parsed.jsonl
      - >-
        python -m spacy_multipointer evaluate corpus/${vars.corpus}/dev.spacy
        metrics/${vars.corpus}-${vars.config}.parsed.jsonl
    deps: ["training/${vars.corpus}-${vars.config}/model-best", "corpus/${vars.corpus}/dev.spacy"]
    outputs: ["metrics/${vars.corpus}-${vars.config}.raw-text.json"]
    no_skip: true

  - name: "package"
    help: "Build a wheel of the model"
    script:
      - >-
        python -m scripts.package training/${vars.corpus}-${vars.config}/model-best packages
        --name ${vars.name} --version ${vars.version}
    deps: ["training/${vars.corpus}-${vars.config}/model-best"]
    outputs: ["packages/${vars.lang}_${vars.name}-${vars.version}-py3-none-any.whl"]

  - name: "report"
    help: "Say what was made"
    script:
      - "python -m scripts.report ${vars.corpus} training/${vars.corpus}-${vars.config}/model-best"
    no_skip: true

  - name: "build-in"
    help: "Make the model the plugin's built-in one for its language"
    script:
      - >-
        python -m scripts.package training/${vars.corpus}-${vars.config}/model-best --built-in
        --name ${vars.name} --version ${vars.version}
    deps: ["training/${vars.corpus}-${vars.config}/model-best"]
    no_skip: true

  - name: "paper-prepare"
    help: "Write an experiment's standard splits and its complete config"
    script:
      - >-
        python -m scripts.paper prepare ${vars.corpus}
        --recipe "${vars.recipe}" --variants "${vars.variants}" --seed ${vars.seed}
        --treebanks "${vars.treebanks}" --word2vec "${vars.word2vec}"
        --steps ${vars.steps} --limit ${vars.limit}
    no_skip: true

  - name: "paper-train"
    help: "Train an experiment, or go on from its last checkpoint"
    script:
      - >-
        python -m scripts.paper train ${vars.corpus}
        --recipe "${vars.recipe}" --variants "${vars.variants}" --seed ${vars.seed}
        --gpu-id ${vars.gpu}
    # The script itself knows which experiments are finished.
    no_skip: true

  - name: "paper-score"
    help: "Print an experiment's scores beside the paper's"
    script:
      - >-
        python -m scripts.paper score ${vars.corpus}
        --recipe "${vars.recipe}" --variants "${vars.variants}" --seed ${vars.seed}
        --gpu-id ${vars.gpu} --split ${vars.split}
    no_skip: true
