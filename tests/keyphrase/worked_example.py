"""The five sentences of Abulaish, Jahiruddin and Dey (2011), and what its tables say of them.

Brackets mark the leaf noun phrases of Table 1's trees. The printed trees do not balance, so only
those are taken. Dependencies are Table 1's, as `dependent<head:label` with words counted from 1.
"""

from phrasemill.text.parsers.base import Sentence, Word

TABLE_1 = [
    (
        "[IL-2 gene expression and NF-kappa B activation] through [CD28] requires "
        "[reactive oxygen production] by 5-lipoxygenase .",
        "1<7:nn 2<7:nn 3<7:nn 5<7:amod 6<7:nn 7<10:nsubj 9<7:through 11<13:amod 12<13:nn "
        "13<10:dobj 15<10:by",
    ),
    (
        "[Activation] of [the CD28 surface receptor] provides [a major costimulatory signal] for "
        "[T cell activation] resulting in [enhanced production] of [interleukin-2] ( [IL-2] ) and "
        "[cell proliferation] .",
        "1<7:nsubj 3<6:det 4<6:nn 5<6:nn 6<1:of 8<11:det 9<11:amod 10<11:nn 11<7:dobj 13<15:nn "
        "14<15:nn 15<7:for 16<15:partmod 18<19:amod 19<16:in 21<19:of 23<21:and 26<27:nn 27<21:and",
    ),
    (
        "[Delineation] of [the CD28 signaling cascade] was found to involve "
        "[protein tyrosine kinase activity] , followed by [the activation] of [phospholipase A2] and "
        "5-lipoxygenase .",
        "1<8:nsubjpass 3<6:det 4<6:nn 5<6:nn 6<1:of 7<8:aux 9<10:aux 10<8:ccomp 11<14:nn 12<14:nn "
        "13<14:nn 14<10:dobj 16<14:dep 17<16:and 18<19:det 19<17:dep 21<22:amod 22<19:of 24<16:and",
    ),
    (
        "[Our data] suggest that [lipoxigenase metabolites] activate [ROI formation] which then "
        "induce [IL-2 expression] via [NF-kappa B activation] .",
        "1<2:dep 2<3:nsubj 5<6:amod 6<7:nsubj 7<3:that 8<9:nn 9<7:dobj 10<9:dep 11<12:advmod "
        "12<10:dep 13<14:nn 14<12:dobj 16<18:nn 17<18:nn 18<14:via",
    ),
    (
        "[These findings] should be useful for [therapeutic strategies] and [the development] of "
        "[immunosuppressants] targeting [the CD28 costimulatory] pathway .",
        "1<2:det 2<5:nsubj 3<5:aux 4<5:aux 7<8:amod 8<5:for 10<11:det 11<8:and 13<11:of "
        "14<13:partmod 15<17:det 16<17:nn 17<14:dobj 18<14:advmod",
    ),
]
TABLE_2 = [
    "activation, CD28, expression, expression and NF-kappa, gene, gene expression, IL-2, IL-2 gene, "
    "IL-2 gene expression, NF-kappa, NF-kappa B activation, oxygen, oxygen production, production, "
    "reactive, reactive oxygen, reactive oxygen production",
    "Activation, CD28, CD28 surface, CD28 surface receptor, cell, cell activation, cell proliferation, "
    "costimulatory, costimulatory signal, enhanced, enhanced production, IL-2, interleukin-2, major, "
    "major costimulatory, major costimulatory signal, production, proliferation, receptor, signal, "
    "surface, surface receptor",
    "activation, activity, cascade, CD28, CD28 signaling, CD28 signaling cascade, Delineation, kinase, "
    "kinase activity, phospholipase, phospholipase A2, protein, protein tyrosine, protein tyrosine "
    "kinase, signaling, signaling cascade, tyrosine, tyrosine kinase, tyrosine kinase activity",
    "activation, data, expression, formation, IL-2, IL-2 expression, lipoxigenase, lipoxigenase "
    "metabolites, metabolites, NF-kappa, NF-kappa B activation, ROI, ROI formation",
    "CD28, CD28 costimulatory, costimulatory, development, findings, immunosuppressants, strategies, "
    "therapeutic, therapeutic strategies",
]
TABLE_3 = [
    ["IL-2 gene expression and NF-kappa B activation through CD28", "reactive oxygen production"],
    ["Activation of the CD28 surface receptor", "a major costimulatory signal"],
    ["Delineation of the CD28 signaling cascade", "protein tyrosine kinase activity , followed"],
    [
        "Our data",
        "lipoxigenase metabolites",
        "ROI formation which",
        "IL-2 expression via NF-kappa B activation",
    ],
    ["These findings", "the CD28 costimulatory"],
]
# Table 4 is Table 2 without these.
DROPPED_IN_TABLE_4 = [
    "",
    "cell, cell activation, cell proliferation, enhanced, enhanced production, IL-2, interleukin-2, "
    "production, proliferation",
    "activation, phospholipase, phospholipase A2",
    "",
    "development, immunosuppressants, strategies, therapeutic, therapeutic strategies",
]
TABLE_5_SIZE = 53
FIGURE_3 = [0, 0, 1, 1, 1]
TABLE_6 = (
    "CD28, expression, NF-kappa, NF-kappa B activation, cascade, CD28 signaling cascade, kinase "
    "activity, protein, protein tyrosine kinase, IL-2 gene expression, ROI formation, tyrosine, "
    "oxygen production, CD28 surface receptor, activation, CD28 signaling"
)


def listed(cell):
    return set(filter(None, cell.lower().split(", ")))


def sentence(bracketed, dependencies):
    links = {}
    for link in dependencies.split():
        dependent, head, label = link.replace("<", ":").split(":")
        links[int(dependent) - 1] = {"head": int(head) - 1, "relation": label}
    words, spans, start = [], [], 0
    for place, token in enumerate(bracketed.split()):
        words.append(Word(token.strip("[]"), start, "", **links.get(place, {})))
        start = words[-1].end + 1
        if token.startswith("["):
            opened = place
        if token.endswith("]"):
            spans.append(range(opened, place + 1))
    return Sentence(words, [1] * len(words), spans)


SENTENCES = [sentence(*row) for row in TABLE_1]
