"""What each language writes around the ends of its sentences."""

from collections.abc import Sequence
from typing import NamedTuple


class Customs(NamedTuple):
    """Abbreviations by where they stand, without their last full stop, and reporting clauses."""

    titles: str = "Dr Prof St"
    before_numbers: str = "No Fig Art p pp ca"
    inner: str = "cf vs"
    final: str = "etc Inc Ltd Co"
    before_quotes: str = ""
    after_quotes: str = ""
    own_quotes: Sequence[tuple[str, str]] = ()
    other_authors: Sequence[str] = ("et al",)
    title_case: float = 0.01
    """The share of sentences that become a headline with capitals."""
    ends_at_colon: bool = False
    """Whether a colon before a whole sentence ends one, as in TIGER."""
    has_ordinal_stops: bool = True
    """Whether a number with a full stop can be an ordinal, as in `4. Mai`."""
    numbered: str = ""
    """Nouns that a number follows, which can end a sentence as well as a caption's start."""
    unclear_headings: float = 0.1
    """The chance of a heading before a word that has a capital anyway. A wrong cut before a name
    harms more than a missed heading, but German starts many sentences with a noun."""


CUSTOMS = {
    "en": Customs(
        "Adm Amb Asst Atty Br Brig Capt Cdr Cmdr Col Cpl Det Dr Fr Ft Gen Gov Hon Insp Lt Maj "
        "Messrs Mlle Mme Mr Mrs Ms Msgr Mt Pfc Pres Prof Pvt Rep Rev Sen Sgt Sr St Supt",
        "No Nos Fig Figs Eq Art Sec Ch Vol vol pp p ca approx est Apt Rm ext Tel Jan Feb Aug Sept",
        "e.g i.e cf vs viz incl esp approx dept govt etc",
        "etc Inc Ltd Co Corp Jr U.S U.K D.C a.m p.m B.C Ave Blvd lbs oz",
        "She said,|He asked,|NAME replied,|NAME said:|I told them,|The sign read",
        "she said|he asked|said NAME|NAME shouted|I answered|asked the boy",
        title_case=0.03,
        has_ordinal_stops=False,
        numbered="page chapter section line step level part day item Figure Table Chapter Article",
    ),
    "nl": Customs(
        "Dr dr Drs drs Ir ir Ing Mr mr Prof prof Dhr dhr Mevr mevr mw Ds ds Mgr St Sgt Kol Gen Lt",
        "nr Nr blz art Art fig Fig ca p pag hfdst tel max min ong jan feb aug sept okt",
        "bijv bv o.a m.a.w d.w.z i.p.v t.o.v m.b.t resp incl excl vgl zgn evt n.a.v",
        "enz etc e.d e.a B.V N.V jr v.Chr n.Chr jl a.s",
        "Ze zei:|Hij vroeg:|NAME antwoordde:|Toen zei NAME:|Op het bord stond",
        "zei ze|vroeg hij|aldus NAME|riep NAME|antwoordde ik|zegt de jongen",
        [(",,", "''"), (",,", "''"), (",,", '"')],
        ["et al", "e.a"],
        has_ordinal_stops=False,
        numbered="pagina hoofdstuk regel stap deel dag punt artikel figuur tabel nummer",
    ),
    "de": Customs(
        "Dr Prof Hr Fr Frl St Hl Dipl.-Ing Ing Mag Pfr Gen Lt Abg Dir",
        "Nr S Abb Abs Art Bd Kap Tab Ziff ca Tel max mind rd Jan Feb Aug Sept Okt",
        "z.B bzw d.h u.a vgl ggf evtl inkl exkl sog bspw v.a z.T ehem zzgl Mio Mrd",
        "usw etc e.V Co jr v.Chr n.Chr Jh u.a.m o.ä",
        "Sie sagte:|Er fragte:|NAME antwortete:|Da rief NAME:|Auf dem Schild stand",
        "sagte sie|fragte er|so NAME|rief NAME|antwortete ich|meint der Junge",
        other_authors=["et al", "u.a"],
        ends_at_colon=True,
        unclear_headings=0.3,
    ),
}
