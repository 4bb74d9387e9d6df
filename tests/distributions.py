"""Invented sentences in files that are named, encoded and laid out as the real corpora's are."""

import tarfile
from dataclasses import replace

from spacy_multipointer import read_treebank, write_treebank

# Each sentence holds the number of its file, or its own, so that a test can tell where it went.
PTB_FILES = [1, 200, 2199, 2200, 2300, 2400]
CTB_FILES = [1, 270, 271, 301, 400, 440, 816, 886, 1001, 1137, 1148]
NEGRA_IDS = [1, 18602, 18603, 19602, 19603, 20602]
DPTB_IDS = [3914, 3915, 43746, 43747, 45446, 45447, 47862, 47863]

WSJ = """
( (SBARQ
    (WHNP-1 (WP What) )
    (SQ (VBD did)
      (NP-SBJ (NNP No{n}) )
      (VP (VB paint)
        (NP (-NONE- *T*-1) )))
    (. ?) ))
"""
WSJ_ARCS = "What 4 dobj|did 4 aux|No{n} 4 nsubj|paint 0 root|? 4 punct"
CRAFT = (
    "( (SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ (NNP No{n})) "
    "(VP (VB paint) (NP-1 (-NONE- *T*)))) (. ?)) )\n"
)
CTB = """<DOC>
<DOCID> XIN.{n} </DOCID>
<BODY>
<TEXT>
<P>
<S ID={n}>
( (IP (NP-SBJ (NR No{n}))
      (VP (VV 喜欢)
          (NP-OBJ (NN 蓝色) (NN 雨伞)))
      (PU 。)) )
</S>
</P>
</TEXT>
</BODY>
</DOC>
"""
CTB_ARCS = "No{n} 2 SUB|喜欢 0 ROOT|蓝色 4 NMOD|雨伞 2 OBJ|。 2 P"
GERMAN = """#BOS {n} 1 899651307 1
Zäune\tNN\tMasc.Akk.Pl\tOA\t500
hat\tVAFIN\t3.Sg.Pres.Ind\tHD\t501
No{n}\tNE\t--\tSB\t501
geölt\tVVPP\t--\tHD\t500
.\t$.\t--\t--\t0
#500\tVP\t--\tOC\t501
#501\tS\t--\t--\t0
#EOS {n}
"""
GERMAN_ARCS = "Zäune 4 OA|hat 0 --|No{n} 2 SB|geölt 2 OC|. 2 --"
DPTB = """#BOS {n}
What\tWP\t--\t--\t500
did\tVBD\t--\t--\t503
No{n}\tNNP\t--\t--\t501
paint\tVB\t--\t--\t502
?\t.\t--\t--\t504
#500\tWHNP\t--\t--\t502
#501\tNP\t--\tSBJ\t503
#502\tVP\t--\t--\t503
#503\tSQ\t--\t--\t504
#504\tSBARQ\t--\t--\t0
#EOS {n}
"""


def lay_out(root):
    for n in PTB_FILES:
        name = f"ptb/treebank_3/parsed/mrg/wsj/{n // 100:02}/wsj_{n:04}.mrg"
        write(root / name, WSJ.format(n=n))
    for split, numbers in {"train": [200, 2199], "dev": [2200], "test": [2300]}.items():
        write(root / f"ptb/dependencies/{split}.conll", conll(WSJ_ARCS, numbers))
    write(root / "ptb/treebank_3/parsed/mrg/brown/cf/cf01.mrg", WSJ.format(n=0))

    for n in CTB_FILES:
        write(root / f"ctb/data/bracketed/chtb_{n:03}.fid", CTB.format(n=n), "gb2312")
        write(root / f"ctb/dependencies/chtb_{n:03}.conll", conll(CTB_ARCS, [n]))
    write(root / "ctb/data/segmented/chtb_001.seg", "No1 喜欢 蓝色 雨伞 。\n", "gb2312")

    header = "%% invented\n#FORMAT 3\n#BOT ORIGIN\n1\tnone\n#EOT ORIGIN\n"
    write(root / "negra/negra-corpus.export", header + repeat(GERMAN, NEGRA_IDS), "latin-1")
    write(root / "negra/negra.conll", conll(GERMAN_ARCS, NEGRA_IDS))
    write(root / "dptb/dptb.export", repeat(DPTB, DPTB_IDS))

    gold = root / "tiger/GERMAN_SPMRL/gold"
    for split, numbers in {"train": [1, 2], "train5k": [1], "dev": [3], "test": [4]}.items():
        write_tiger(gold / f"xml/{split}/{split}.German.gold.xml", numbers)
        write(gold / f"conll/{split}/{split}.German.gold.conll", conll(GERMAN_ARCS, numbers))
        write(gold.parent / f"pred/conll/{split}/{split}.German.pred.conll", "not to be read")

    for split, numbers in {"train": [11, 12, 14737183], "dev": [13], "test": [14]}.items():
        write(root / f"en-craft/articles/ids/craft-ids-{split}.txt", repeat("{n}\n", numbers))
        for n in numbers:
            layers = root / "en-craft/structural-annotation"
            write(layers / f"treebank/penn/{n}.tree", CRAFT.format(n=n))
            write(layers / f"dependency/conllu/{n}.conllu", conll(WSJ_ARCS, [n]))

    (root / "de-pcc").mkdir()
    with tarfile.open(root / "de-pcc/pcc.tar.gz", "w:gz") as archive:
        for n in range(2, 13):
            write_tiger(root / "text.xml", [n])
            archive.add(root / "text.xml", f"pcc2.2/syntax/maz-{n}.xml")
    return root


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def repeat(template, numbers):
    return "".join(template.format(n=n) for n in numbers)


def conll(arcs, numbers):
    """With a wrong tag throughout, as a converter's tagger may give."""
    words = enumerate((arc.split() for arc in arcs.split("|")), start=1)
    rows = [
        f"{i}\t{text}\t_\tX\tXX\t_\t{head}\t{label}\t_\t_\n" for i, (text, head, label) in words
    ]
    return repeat("".join(rows) + "\n", numbers)


def write_tiger(path, numbers):
    sentences = list(read_treebank(write(path, repeat(GERMAN, numbers)), format="export"))
    write_treebank([replace(s, comments=()) for s in sentences], path, format="tiger", warn=False)
