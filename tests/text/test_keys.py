import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.languages import LANGUAGES
from phrasemill.text.keys import key_maker
from phrasemill.text.languages.language import load_language

# A key, then phrases that must get it. The key itself must too.
AWKWARD = """
neural network | neural networks | Neural Networks | NEURAL NETWORKS | neural-network
data mining | Data Mining | data-mining
big data | Big Data
social media
apis mellifera | Apis mellifera
API design | APIs design
physics | Physics
mathematics
economics
statistics
linguistics
robotics
ethics
politics
fluid dynamics
quantum mechanics
computer graphics
time series | time-series | Time Series
endangered species
analysis | analyses
meta analysis | meta-analyses
hypothesis | hypotheses
thesis | theses
crisis | crises
diagnosis | diagnoses
photosynthesis
cystic fibrosis
diabetes | Diabetes
measles
news | News
fake news
bias | biases
gas | gases
greenhouse gas | greenhouse gases
bus | buses
virus | viruses
census | censuses
campus | campuses
lens | lenses
class | classes
process | processes
business | businesses
glass
stress
database | databases
knowledge base | knowledge bases
disease | diseases
house | houses
dose | doses
cache | caches
approach | approaches
box | boxes
tax | taxes
dish | dishes
size | sizes
quiz | quizzes
potato | potatoes
volcano | volcanoes
shoe | shoes
movie | movies
cookie | cookies
policy | policies
library | libraries
antibody | antibodies
survey | surveys
child | children
woman | women
mouse | mice
tooth | teeth
leaf | leaves
knife | knives
matrix | matrices
index | indices | indexes
vertex | vertices
criterion | criteria
phenomenon | phenomena
corpus | corpora
fungus | fungi
stimulus | stimuli
topic | topics
metric | metrics
antibiotic | antibiotics
menu | menus
kinase | kinases
AIDS
aid
IT
IL-6 | IL 6 | il-6
COVID-19 | Covid-19 | covid 19
CD4+
p53 | P53
C++ | c++
C# | c#
.NET | .net
DNA | dna
mRNA | mRNAs | MRNA
pH
XML | xml | Xml
CPU | CPUs
API | APIs
WSN | WSNs
TCP/IP
3D printing | 3d printing
node.js | Node.js
vitamin D | Vitamin D
T cell | T cells | T-cell | t cells
x-ray | X-rays | X ray
e-commerce | E-Commerce | e commerce
k-means | K means
non-linear model | non linear models
real time system | real-time systems
state of the art | state-of-the-art
out of pocket spending | out-of-pocket spending
degree of freedom | degrees of freedom
quality of service | Quality of Service
type 2 diabetes
alzheimer's disease | Alzheimer’s Disease
markov chain | Markov chains
naive bayes | Naive Bayes
united states | United States
human rights | Human Rights
least squares | least-squares
texas | Texas
candida albicans | Candida albicans
los angeles | Los Angeles
netherlands | Netherlands
traffic flow | traﬃc ﬂow
café | cafés | CAFÉS
""".strip().splitlines()


def key(phrase, code="en"):
    return key_maker(load_language(code)).key(phrase)


def test_awkward_keys_are_readable_and_shared_by_their_variants():
    assert len(AWKWARD) >= 100
    wrong = {
        phrase: key(phrase)
        for line in AWKWARD
        for phrase in line.split(" | ")
        if key(phrase) != line.split(" | ")[0]
    }
    assert wrong == {}


def test_an_acronym_is_not_the_word_that_it_spells():
    assert key("AIDS") not in (key("aids"), key("aid"))


NOUNS = st.lists(
    st.sampled_from(["river", "Bank", "café", "POLICY", "model", "naïve"]), min_size=1, max_size=4
)


@given(
    NOUNS,
    st.sampled_from(["-", "  ", "\u00a0", "\u2011"]),
    st.sampled_from([str.lower, str.upper, str.title]),
)
def test_case_hyphens_and_unicode_form_do_not_matter(words, separator, recase):
    variant = unicodedata.normalize("NFD", recase(separator.join(words)))
    assert key(variant) == key(" ".join(words))


@pytest.mark.parametrize("code", LANGUAGES)
@given(phrase=st.text(max_size=30))
def test_any_phrase_has_a_tidy_key(code, phrase):
    assert key(phrase, code) == " ".join(key(phrase, code).split())
