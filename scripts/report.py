"""Say what the workflow has made, and what to do next."""

import argparse

SAMPLE = """\
This model has seen only a small invented sample. It shows that the steps work, and parses badly.
To train on the Alpino Treebank:  spacy project run all . --vars.corpus=alpino
To train on your own files, see docs/training.md."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("model")
    arguments = parser.parse_args()
    print(f'Use it with nlp.add_pipe("multipointer", config={{"model": "{arguments.model}"}}),')
    print("or install its wheel from packages/.")
    if arguments.corpus == "sample":
        print(SAMPLE)


if __name__ == "__main__":
    main()
