title: "Train a multipointer model"
description: >
  From a treebank to an installable wheel. By default on a small invented sample; docs/training.md
  explains the variables. The workflow `distill` makes a more accurate small model, as the built-in
  ones were made: see docs/distillation.md. The workflow `paper` runs an experiment from the papers:
  see docs/papers.md.

vars:
  # sample, alpino, english, german, german-only, or a name for your own files below
  corpus: "sample"
  # A folder with the archives of alpino, english or german. Without one, they are downloaded.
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
  # Overrides for that config, such as "training.dropout=0.2 system.seed=1"
  options: ""
  # -1: the CPU
  gpu: -1
  name: "multipointer_sm"
  version: "0.1.0"
  license: ""
  # A Markdown file that becomes the wheel's description
  card: ""
  # For `build-in`: the hub's name for a transformer that the config names by its folder
  base: ""

  # For the workflow `distill`. There, steps and options are the student's.
  # The name of the teacher's file in configs/. The base of dutch-teacher reads 100 languages.
  teacher: "dutch-teacher"
  teacher_steps: 0
  teacher_options: ""
  # The name of the student's file in configs/
  student: "student"
  # For the workflow `student`: a teacher that is trained already, such as en_trf
  teacher_model: "training/${vars.corpus}-${vars.teacher}/model-best"
  # Text with a sentence a line, text with a paragraph a line, and treebanks to take as text.
  # Each is a list of files or folders, separated by commas.
  sentences: ""
  paragraphs: ""
  relabel: ""
  # Their encoding, if it is neither UTF-8 nor Latin-1
  encoding: ""
  # So many words of those for the student, and for the sentence finder. 0: all.
  words: 0
  senter_words: 450000
  senter_steps: 0
  # Labels of phrases to leave out of the teacher's trees, separated by commas
  drop_labels: ""
  # How often the student sees a sentence in which the teacher is sure of a gap
  gap_copies: 1
  processes: 1

  # For `label-by-agreement`, which also reads sentences and words: two models, separated by a comma.
  # For `learn-conventions`: any number.
  models: ""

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
  distill: ["prepare", "train-senter", "train-teacher", "label", "train-student", "finish-student"]
  student: ["prepare", "train-senter", "label", "train-student", "finish-student"]
  paper: ["paper-prepare", "paper-train", "paper-score"]

commands:
  - name: "prepare"
    help: "Join the treebank's layers and write its splits as .spacy files"
    script:
      - >-
        python -m scripts.prepare ${vars.corpus} corpus/${vars.corpus}
        --treebanks "${vars.treebanks}" --join ${vars.join} --lang ${vars.lang}
        --train-constituents "${vars.train_constituents}" --train-dependencies "${vars.train_dependencies}"
        --dev-constituents "${vars.dev_constituents}" --dev-dependencies "${vars.dev_dependencies}"
    outputs: ["corpus/${vars.corpus}/train.spacy", "corpus/${vars.corpus}/dev.spacy"]
    # Its inputs can be anywhere, so the workflow cannot tell whether they have changed.
    no_skip: true

  - name: "train"
    help: "Train, or go on from the last checkpoint"
    script:
      - >-
        python -m spacy_multipointer train configs/${vars.config}.cfg
        --output training/${vars.corpus}-${vars.config}
        --paths.train corpus/${vars.corpus}/train.spacy --paths.dev corpus/${vars.corpus}/dev.spacy
        --steps ${vars.steps} --gpu-id ${vars.gpu} --nlp.lang ${vars.lang} --options "${vars.options}"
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
        python -m spacy_multipointer package training/${vars.corpus}-${vars.config}/model-best packages
        --name ${vars.name} --version ${vars.version} --license "${vars.license}" --card "${vars.card}"
    deps: ["training/${vars.corpus}-${vars.config}/model-best"]
    outputs: ["packages/${vars.lang}_${vars.name}-${vars.version}-py3-none-any.whl"]
    # The card can be anywhere.
    no_skip: true

  - name: "report"
    help: "Say what was made"
    script:
      - "python -m scripts.report ${vars.corpus} training/${vars.corpus}-${vars.config}/model-best"
    no_skip: true

  - name: "build-in"
    help: "Make the model its language's built-in one, or LANG_trf if the name ends in _trf"
    script:
      - >-
        python -m spacy_multipointer package training/${vars.corpus}-${vars.config}/model-best --built-in
        --name ${vars.name} --version ${vars.version} --license "${vars.license}" --base "${vars.base}"
    deps: ["training/${vars.corpus}-${vars.config}/model-best"]
    no_skip: true

  - name: "learn-conventions"
    help: "Teach built-in models that were trained without them the corpus's conventions"
    script:
      - "python -m scripts.learn_conventions corpus/${vars.corpus} --models ${vars.models}"
    no_skip: true

  - name: "label-by-agreement"
    help: "Write the corpus CORPUS-agreed, with the sentences on which two models agree"
    script:
      - >-
        python -m scripts.label_by_agreement corpus/${vars.corpus} corpus/${vars.corpus}-agreed
        --models "${vars.models}" --sentences "${vars.sentences}" --words ${vars.words}
    no_skip: true

  - name: "train-senter"
    help: "Check the text, and train the sentence finder"
    script:
      - >-
        python -m spacy_multipointer distill "${vars.teacher_model}" corpus/${vars.corpus}/train.spacy
        --dev corpus/${vars.corpus}/dev.spacy --output training/${vars.corpus}-student
        --labelled corpus/${vars.corpus}/labelled --senter training/${vars.corpus}-senter
        --lang ${vars.lang} --only senter --senter-config configs/senter.cfg
        --sentences "${vars.sentences}" --paragraphs "${vars.paragraphs}" --relabel "${vars.relabel}"
        --encoding "${vars.encoding}" --senter-words ${vars.senter_words} --senter-steps ${vars.senter_steps}
    # Here and below, the script itself knows what is done.
    no_skip: true

  - name: "train-teacher"
    help: "Train the teacher, or go on from its last checkpoint"
    script:
      - >-
        python -m spacy_multipointer train configs/${vars.teacher}.cfg
        --output training/${vars.corpus}-${vars.teacher}
        --paths.train corpus/${vars.corpus}/train.spacy --paths.dev corpus/${vars.corpus}/dev.spacy
        --steps ${vars.teacher_steps} --gpu-id ${vars.gpu}
        --nlp.lang ${vars.lang} --options "${vars.teacher_options}"
    no_skip: true

  - name: "label"
    help: "Have the teacher label the text that it has not labelled yet"
    script:
      - >-
        python -m spacy_multipointer distill "${vars.teacher_model}" corpus/${vars.corpus}/train.spacy
        --dev corpus/${vars.corpus}/dev.spacy --output training/${vars.corpus}-student
        --labelled corpus/${vars.corpus}/labelled --senter training/${vars.corpus}-senter
        --lang ${vars.lang} --only label --gap-copies ${vars.gap_copies}
        --sentences "${vars.sentences}" --paragraphs "${vars.paragraphs}" --relabel "${vars.relabel}"
        --encoding "${vars.encoding}" --words ${vars.words} --drop-labels "${vars.drop_labels}"
        --processes ${vars.processes} --gpu-id ${vars.gpu}
    no_skip: true

  - name: "train-student"
    help: "Train the small model on the treebank and the labelled text, or go on with that"
    script:
      - >-
        python -m spacy_multipointer distill "${vars.teacher_model}" corpus/${vars.corpus}/train.spacy
        --dev corpus/${vars.corpus}/dev.spacy --output training/${vars.corpus}-student
        --labelled corpus/${vars.corpus}/labelled --senter training/${vars.corpus}-senter
        --lang ${vars.lang} --only student --config configs/${vars.student}.cfg
        --steps ${vars.steps} --gpu-id ${vars.gpu} --options "${vars.options}"
    no_skip: true

  - name: "finish-student"
    help: "Score the student on the dev split, and build its wheel"
    script:
      - >-
        python -m spacy_multipointer parse training/${vars.corpus}-student/model-best
        corpus/${vars.corpus}/dev.spacy -o metrics/${vars.corpus}-student.parsed.jsonl
      - >-
        python -m spacy_multipointer evaluate corpus/${vars.corpus}/dev.spacy
        metrics/${vars.corpus}-student.parsed.jsonl
      - >-
        python -m spacy_multipointer package training/${vars.corpus}-student/model-best packages
        --name ${vars.name} --version ${vars.version} --license "${vars.license}" --card "${vars.card}"
      - "python -m scripts.report ${vars.corpus} training/${vars.corpus}-student/model-best"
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
