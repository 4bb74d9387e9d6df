"""Explanations of the built-in models' labels, for `spacy.explain`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from spacy.glossary import GLOSSARY

from ..decoding.dependencies.universal import RELATIONS as UD_RELATIONS

_UD_SUBTYPES = {
    "acl:relcl": "relative clause",
    "advcl:relcl": "relative clause that modifies a clause",
    "aux:pass": "passive auxiliary",
    "cc:preconj": "first part of a two-part conjunction",
    "compound:prt": "verb particle",
    "csubj:outer": "clausal subject of a copula whose predicate is a clause",
    "csubj:pass": "clausal subject of a passive",
    "det:predet": "predeterminer",
    "expl:pv": "reflexive pronoun that the verb requires",
    "flat:name": "further part of a name",
    "nmod:desc": "title or other descriptor before a name",
    "nmod:poss": "possessive modifier",
    "nmod:unmarked": "nominal modifier without an adposition",
    "nsubj:outer": "subject of a copula whose predicate is a clause",
    "nsubj:pass": "subject of a passive",
    "obl:agent": "agent of a passive",
    "obl:arg": "prepositional object",
    "obl:unmarked": "oblique nominal without an adposition",
}
_ALPINO_CATEGORIES = {
    "AHI": "infinitive phrase with 'aan het'",
    "AP": "adjective phrase",
    "CP": "clause introduced by a subordinating conjunction",
    "DETP": "determiner phrase",
    "DU": "discourse unit",
    "INF": "bare infinitive phrase",
    "MWU": "multi-word unit",
    "OTI": "infinitive phrase with 'om te'",
    "PPART": "past participle phrase",
    "PPRES": "present participle phrase",
    "REL": "relative clause",
    "SMAIN": "main clause, with the verb in second place",
    "SSUB": "subordinate clause, with the verb last",
    "SV1": "clause with the verb first",
    "SVAN": "clause introduced by 'van'",
    "TI": "infinitive phrase with 'te'",
    "WHQ": "main-clause question with a question word",
    "WHREL": "free relative clause",
    "WHSUB": "embedded question",
}
_ALPINO_FUNCTIONS = {
    "--": "no function: punctuation, or a part directly under the root",
    "body": "body of a clause, after its complementizer or relative or question word",
    "cmp": "complementizer",
    "cnj": "conjunct",
    "crd": "coordinating conjunction",
    "dlink": "discourse link",
    "dp": "part of a discourse unit",
    "hdf": "closing part of a circumposition",
    "ld": "complement of place or direction",
    "me": "complement of measure",
    "mod": "modifier",
    "mwp": "part of a multi-word unit",
    "nucl": "nucleus of a discourse unit",
    "obcomp": "complement of a comparison",
    "obj1": "direct object",
    "obj2": "indirect object",
    "pc": "prepositional object",
    "pobj1": "provisional direct object",
    "predc": "predicative complement",
    "predm": "predicative modifier",
    "rhd": "head of a relative clause",
    "sat": "satellite of a discourse unit",
    "se": "obligatory reflexive object",
    "su": "subject",
    "sup": "provisional subject",
    "tag": "tag or interjected clause",
    "vc": "verbal complement",
    "whd": "head of a question",
}
_PENN_CATEGORIES = {
    "CAPTION": "caption",
    "CIT": "citation",
    "CONJP": "conjunction of several words",
    "FRAG": "fragment",
    "HEADING": "heading",
    "LST": "list marker",
    "NAC": "modifier in a noun phrase that is not a constituent",
    "NML": "nominal modifier inside a noun phrase",
    "NX": "head of a complex noun phrase",
    "PRN": "parenthetical",
    "QP": "quantifier phrase",
    "RRC": "reduced relative clause",
    "S": "declarative clause",
    "SBARQ": "direct question with a question word",
    "SINV": "declarative clause with the subject after the verb",
    "SQ": "yes/no question, or the body of a direct question",
    "TITLE": "title",
    "UCP": "coordination of unlike phrases",
    "WHADJP": "wh-adjective phrase",
    "WHADVP": "wh-adverb phrase",
    "WHNP": "wh-noun phrase",
    "WHPP": "wh-prepositional phrase",
}
_PENN_FUNCTIONS = {
    "BNF": "beneficiary",
    "CLF": "cleft",
    "CLR": "closely related to the verb",
    "DIR": "direction",
    "DTV": "dative",
    "EXT": "extent",
    "FRM": "formula",
    "HLN": "headline",
    "IMP": "imperative",
    "LGS": "logical subject of a passive",
    "MNR": "manner",
    "NOM": "clause used as a noun phrase",
    "PRD": "predicate",
    "PUT": "complement of place, as with 'put'",
    "SBJ": "subject",
    "SEZ": "verb of saying with its subject",
    "TMP": "time",
    "TPC": "topicalized",
    "TTL": "title of a work",
    "UNF": "unfinished",
    "VOC": "vocative",
}
_TIGER_LABELS = {
    "AA": "superlative phrase with 'am'",
    "AVP": "adverbial phrase",
    "CAC": "coordinated adpositions",
    "CAP": "coordinated adjective phrases",
    "CAVP": "coordinated adverbial phrases",
    "CH": "chunk without inner structure",
    "CNP": "coordinated noun phrases",
    "CO": "coordination of unlike phrases",
    "CPP": "coordinated adpositional phrases",
    "CVP": "coordinated verb phrases",
    "DH": "head of a discourse unit",
    "DL": "discourse unit",
    "HD": "head",
    "ISU": "idiosyncratic unit",
    "MTA": "adjective of several tokens",
    "NM": "number of several tokens",
}
# spaCy explains these in lower case, as its German dependency labels.
_TIGER_FUNCTIONS = (
    "AC ADC AG AMS APP AVC CJ CM CVC DA DM EP JU MO NG NK NMC OA OC OG OP PAR PD PG PH PM PNC RC "
    "RE RS SB SBP SVP UC"
)
_DUTCH_WORD_CLASSES = {
    "ADJ": "adjective",
    "BW": "adverb",
    "LET": "punctuation",
    "LID": "article",
    "N": "noun",
    "SPEC": "special token",
    "TSW": "interjection",
    "TW": "numeral",
    "VG": "conjunction",
    "VNW": "pronoun",
    "VZ": "adposition",
    "WW": "verb",
}


def explain_labels() -> None:
    """Add the labels that spaCy has no explanation for. Its own explanations stay."""
    for labels in (
        _UD_SUBTYPES,
        _ALPINO_CATEGORIES,
        _ALPINO_FUNCTIONS,
        _PENN_CATEGORIES,
        _PENN_FUNCTIONS,
        _TIGER_LABELS,
        {label: GLOSSARY[label.lower()] for label in _TIGER_FUNCTIONS.split()},
        _DUTCH_WORD_CLASSES,
    ):
        for label, explanation in labels.items():
            GLOSSARY.setdefault(label, explanation)


def explain_tags(labels: Iterable[str]) -> None:
    """Add labels that are made of parts, such as `WW|pv|tgw|ev`, `nmod:tmod` and `LOC-PRD`."""
    for label in labels:
        if label not in GLOSSARY and (explanation := explain_parts(label)):
            GLOSSARY[label] = explanation


@lru_cache(maxsize=1024)
def explain_parts(label: str) -> str | None:
    name, *details = re.findall(r"[^|(),:]+", label) or [""]
    meaning = _DUTCH_WORD_CLASSES.get(name) or (name in UD_RELATIONS and GLOSSARY.get(name))
    if meaning:
        return f"{meaning} ({', '.join(details)})" if details else meaning
    # Alone, spaCy explains these three as an entity type and as tags.
    functions = _PENN_FUNCTIONS | {"ADV": "adverbial", "LOC": "place", "PRP": "purpose"}
    parts = label.split("-")
    return ", ".join(functions[part] for part in parts) if functions.keys() >= set(parts) else None
