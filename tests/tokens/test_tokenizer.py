import pytest
import spacy

from spacy_multipointer.tokens.tokenizer import improve_tokenizer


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
    ],
)
def test_tokens(lang, expected, tmp_path):
    nlp = spacy.blank(lang)
    improve_tokenizer(nlp)
    nlp.to_disk(tmp_path)
    tokens = spacy.load(tmp_path)(expected.replace("|", ""))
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
