"""Removes what publishers and databases add to every abstract, which would top the facets."""

import re

# In a longer text these words matter only near its start and end.
_MARGIN = 5000
_GAP = "\n\n"

_JOINER = r"(?:of|and|for|the|by|et al|de|del|des|du|la|und|für)\b"
_LINK = (
    "[Pp]ublished by|Licensee|on behalf of|under exclusive licen[cs]e to|part of|trading as"
    r"|and(?= [A-Z])|This is a U\.S\. Government work"
)
_ENDING = r"(?:Ltd|Limited|Inc|LLC|GmbH|AG|[Aa]uthor(?:s|\(s\))?)(?![a-z])"
# Not the capitalised word with which a sentence goes on, since a notice may lack its full stop.
_NAME_WORD = rf"[A-Z]\.(?![A-Z]\.)|{_JOINER}|(?![a-z])[^\s.]++(?! (?!{_JOINER}|{_LINK})[a-z])"
_NAME = (
    rf"(?:[ \t,]*+(?!{_ENDING})(?:{_NAME_WORD})){{0,30}}+"
    rf"(?:[ ,]*+{_ENDING})?(?:\.(?:[A-Z]\.)*+)?"
)
_YEAR = r"\(?(?:19|20)\d\d\b"
_SENTENCE = r"(?:[^.\n]|\.(?=\S)|\n(?!\n)){0,500}+\.?"
_NOTICE = re.compile(
    rf"""(?=[-©(\[AaCINT])(?:
      (?<!\w) (?: (?:Crown\ )?Copyright:?\ (?:©|\([Cc]\)|(?={_YEAR}\)?,?\ (?:by\ )?(?:the\ )?[A-Z]))
                | © | (?<![a-z,;]\ )\([Cc]\)(?=\ ?{_YEAR}[,.]?\ [A-Z]) )
        (?-x:{_NAME}(?:,? ?(?:{_LINK}){_NAME})*)
    | (?: [Aa]ll\ [Rr]ights\ [Rr]eserved | Tous\ droits\ réservés | Alle\ Rechte\ vorbehalten
        | Todos\ l?os\ (?:derechos|direitos)\ reservados | Tutti\ i\ diritti\ riservati
        | Alle\ rechten\ voorbehouden ) \.?
    | This\ (?:article\ |work\ |paper\ )?is\ (?:an\ [Oo]pen[-\ ][Aa]ccess\ article
        | (?:distributed|licensed)\ under\ (?:the\ terms|(?:a|the)\ (?:Creative|CC))
        | protected\ by\ copyright) (?-x:{_SENTENCE})
    | Copyright\ of\ [^\n]{{1,200}}?\ is\ the\ property\ of\ [^\n]{{1,200}}?
        \ and\ its\ content (?-x:{_SENTENCE}(?: However, users may print[^\n]*+)?)
    | \(Psyc(?:INFO|Info)\ Database\ Record (?:\ \(c\))? [^\n)]{{0,60}} \)
    | [(\[] (?:ABSTRACT\ (?:FROM|TRUNCATED)|No\ abstract) [^\n)\]]{{0,30}} [)\]]
    | --\ ?(?:Provided\ by\ (?:the\ )?publisher|Publisher's\ (?:description|website)
        | (?:Back\ |Book\ |Dust\ )?(?i:cover|jacket))(?=\.|$)
    | Includes\ bibliographical\ references(?:\ and\ index(?:es)?)?
    | NCT\d{{8}}\b | ISRCTN\ ?\d{{8}}\b | CRD42\d{{7,}}
    )""",
    re.VERBOSE,
)
_INTERVAL = re.compile(r"95 ?% ?(?:CI\b|[Cc]onfidence interval(?: [(\[]CI[)\]])?(?=\W{1,4}\d))")

_HEADING = (
    "abstract|aims?|background|conclusions?|findings|introduction|methods?|objectives?|purpose"
    "|results"
)
_LABEL_WORD = (
    f"{_HEADING}|and|approach|case|clinical|context|data|design|discussion|evidence|extraction"
    "|funding|implications|importance|interpretation|interventions?|key|level|limitations|main"
    "|materials?|measurements|measures?|methodology|of|originality|outcomes?|participants|patients"
    "|practical|presentation|primary|principal|rationale|registration|relevance|research|secondary"
    "|selection|settings?|significance|social|sources|study|subjects|summary|synthesis|trial|value"
)
# The second kind is what remains where tags were dropped: `ResultsThe bees`.
_LABEL = re.compile(
    rf"(?<=[.\n]) ?(?=[A-Z])(?:(?i:(?:{_LABEL_WORD})(?:[ ,/&]{{1,3}}(?:{_LABEL_WORD})){{0,5}})"
    rf"(?: ?:| [-–—](?= ))|(?i:{_HEADING})(?<=[a-z])(?=[A-Z]))"
)
_MEDIUM = re.compile(
    r"\[(?:electronic resource|micro(?:form|film|fiche)|(?:sound |video ?)recording)\]", re.I
)


def without_medium(title: str) -> str:
    return _MEDIUM.sub(".", title)


def without_boilerplate(text: str) -> str:
    """Removes publishers' notices from a cleaned passage, and section labels from a short one."""
    if len(text) <= 2 * _MARGIN:
        return _without_labels(_without_notices(text))
    head, middle, tail = text[:_MARGIN], text[_MARGIN:-_MARGIN], text[-_MARGIN:]
    return _without_notices(head) + middle + _without_notices(tail)


def _without_notices(text: str) -> str:
    return _INTERVAL.sub("95%", _NOTICE.sub(_GAP, text))


def _without_labels(text: str) -> str:
    """Removes section labels (`Methods:`). A lone match may be a name: `BackgroundWorker`."""
    unlabelled, count = _LABEL.subn(" ", f"\n{text}")
    return unlabelled[1:] if count > 1 or (count and text.startswith("Abstract")) else text
