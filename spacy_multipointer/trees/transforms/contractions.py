"""German contractions such as `im`, which are one token to spaCy and two words to UD."""

__all__ = ["CONTRACTIONS"]

_PREPOSITIONS = {
    "dem": "am=an beim=bei hinterm=hinter im=in überm=über unterm=unter vom=von vorm=vor zum=zu",
    "das": "ans=an aufs=auf durchs=durch fürs=für hinters=hinter ins=in übers=über ums=um "
    "unters=unter vors=vor",
    "der": "zur=zu",
}
CONTRACTIONS = {
    pair.partition("=")[0]: (pair.partition("=")[2], article)
    for article, pairs in _PREPOSITIONS.items()
    for pair in pairs.split()
}
"""Each one's preposition and article."""
