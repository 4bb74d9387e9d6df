from functools import cache

import pytest
import spacy
import srsly
from spacy.tokenizer import Tokenizer

from spacy_multipointer.tokens.tokenizer import improve_tokenizer


@cache
def improved(lang):
    """The tokenizer is saved and loaded, as in a packaged model."""
    nlp = spacy.blank(lang)
    improve_tokenizer(nlp)
    return Tokenizer(nlp.vocab).from_bytes(nlp.tokenizer.to_bytes(exclude=["vocab"]))


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("nl", "Zo’n| |auto’s| |‘|mooi|’"),
        ("en", "It| |fell|.|[12]|[3]| |See| |this|¹| |on| |3| |m²"),
        ("en", "Done|?|Next| |in| |2020|.|The| |end| |www.Example.com"),
        ("de", "Schluss|.|[4]| |z.B.| |1999|.|Dann"),
        ("de", "am| |12.Oktober| |„|gut|“|³| |»|ja|«|⁴| |1990|³"),
        ("en", "rose|.|[3–5]| |fell|.|[1,2]| |(|above|)|²| |was| |12|.|The"),
        ("en", "late|.|[4]|The| |(|twice|)|.|We"),
        ("de", "Wie| |geht|'s|?| |WIE| |GEHT|'S| |O'Shea| |auf|'m"),
        ("de", "1848|.| |814|.| |2,5|.| |3:1|.| |10.000|.| |am| |3.| |150.| |24.12."),
        ("nl", "Geef| |het| |me|.| |Ik| |wil| |dat|.| |in| |de| |VS|.| |prof.| |blz.| |enz."),
        ("en", "WE|'RE| |SURE| |I| |CA|N’T|,| |CAN|NOT| |DO|NT| |O'DELL| |MA'AM| |WELL"),
        ("en", "AT| |WWW.MY-SHOP.CO.UK/A-B|,| |ANN-LEE@MAIL.DE| |(|MY-SHOP.COM|)| |A|-|B"),
        ("en", "Hi|👋🏿|!| |👩\u200d👩\u200d👧|.| |🇳🇱|🇩🇪| |❤\ufe0f|❤\ufe0f| |1\ufe0f\u20e3|😀|😀"),
        ("nl", "(|👍🏻|)| |ja|🇧🇪|nee| |cafe\u0301|."),
        ("en", "a| |re\u0301sume\u0301|.| |Some| |stu\ufb00|.| |cafe\u0301|-|bar"),
        ("de", "Menu\u0308|.| |Menu\u0308|.|Dann"),
    ],
)
def test_tokens(lang, expected):
    tokens = improved(lang)(expected.replace("|", ""))
    assert [token.text for token in tokens] == [text for text in expected.split("|") if text != " "]


def test_a_tokenizer_that_someone_chose_stays():
    nlp = spacy.blank("en")
    nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(["~"]).finditer
    improve_tokenizer(nlp)
    assert [token.text for token in nlp("a~b Done?Next")] == ["a", "~", "b", "Done?Next"]


def test_the_parse_command_uses_it_and_a_pipe_does_not(cli):
    text = "Zo’n boek."
    assert "\tZo’n\t" in cli("parse", "nl", "--to", "conllu", stdin=text).stdout
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    assert [token.text for token in nlp(text)] == [token.text for token in nlp.make_doc(text)]


def test_the_reported_tokens(test_data):
    cases = srsly.read_jsonl(test_data / "cases/more-reports/expected.jsonl")
    cases = [c for c in cases if c["area"] == "model" and "--to tokens" in c.get("command", "")]
    found = [improved(case["command"].split()[2])(case["input"]) for case in cases]
    assert found and [" ".join(map(str, doc)) for doc in found] == [c["expected"] for c in cases]
