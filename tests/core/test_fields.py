import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core import exact_json
from phrasemill.core.batches import batches
from phrasemill.core.errors import DocumentError, OptionError, without_secrets
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


def test_paths_go_through_objects_lists_and_dotted_names():
    source = {"title": ["One", "Two"], "a": [{"b": "x"}, {"b": ["y", None]}], "a.b": "z", "n": 1984}
    document = Fields(text=("a.b", "n", "absent")).document("1", source)
    assert (document.title, document.passages) == ("One", ("Two", "x", "y", "z", "1984"))


def test_an_object_is_not_text():
    with pytest.raises(DocumentError, match=r"such as 'text\.en'"):
        Fields().document("1", {"text": {"en": "Words"}})


@pytest.mark.parametrize(
    "names",
    [{"keyphrases": "text"}, {"stamp": "auto_keyphrases"}, {"detail": "a.b"}, {"stamp": "_id"}],
)
def test_tags_cannot_go_where_they_would_do_harm(names):
    with pytest.raises(OptionError):
        Fields(**names)


def test_a_stamp_follows_the_text_and_the_settings_only():
    settings = Settings(Fields(), {"top": "10", "model": "a"})
    stamp = settings.stamp({"title": "a", "text": "b"})
    # Stamps are stored in users' indexes: a change here makes every document pending.
    assert stamp == "done:e54f5c16c3c5057f:d6549855f2baeea9"
    assert settings.state_of(stamp, {"text": "b", "title": "a", "views": 1}) == "done"
    assert settings.state_of(stamp, {"title": "ab", "text": ""}) == "pending"
    other = Settings(Fields(), {"top": "5", "model": "a"})
    assert other.state_of(stamp, {"title": "a", "text": "b"}) == "pending"


@given(JSON)
def test_json_goes_through_unchanged(value):
    text = json.dumps(value, separators=(",", ":"))
    assert exact_json.dumps(exact_json.loads(text)) == text


@given(st.from_regex(r"-?(0|[1-9][0-9]{0,25})\.[0-9]{1,25}([eE][+-]?[0-9]{1,3})?", fullmatch=True))
def test_a_number_keeps_its_spelling(number):
    assert exact_json.dumps(exact_json.loads(f"[{number}]")) == f"[{number}]"


@given(st.text(min_size=1))
def test_no_password_is_shown(password):
    assert without_secrets(f"https://ann:{password}@host:9200/books") == "https://host:9200/books"


@given(st.lists(st.integers(0, 15)))
def test_batches_keep_the_order_and_the_limits(sizes):
    cut = list(batches(sizes, size_of=lambda size: size, max_items=3, max_size=10))
    assert [size for batch in cut for size in batch] == sizes
    assert all(len(batch) == 1 or (1 < len(batch) <= 3 and sum(batch) <= 10) for batch in cut)
