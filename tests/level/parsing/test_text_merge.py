"""Edits of a level's text, checked against `json` as a second reader, and three-way merges of them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox.level.files.text_file import TextFile
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.parsing.json_edit import with_changes, with_items, without_items
from sandbox.level.parsing.text_merge import MergeConflictError, merge_texts

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
numbers = st.integers(-9, 9)
objects = st.dictionaries(
    st.sampled_from("abcd"), numbers | st.lists(numbers, max_size=3) | st.text('x",/', max_size=3)
)
STYLES = [
    lambda entries: json.dumps({"objects": entries}),
    lambda entries: json.dumps({"objects": entries}, indent=2).replace("\n", "\r\n"),
    lambda entries: (
        '{\n  "objects": [\n' + "".join(f"    {json.dumps(each)}, // kept\n" for each in entries) + "  ],\n}"
    ),
    lambda entries: '{\n  "objects": [\n    ' + "\n    , ".join(map(json.dumps, entries)) + "\n  ]\n}",
    lambda entries: '{\n  "objects": [\n    ' + ",\n    ".join(map(json.dumps, entries)) + "\n  ]\n}",
]


def document(text):
    return JsonDocument(TextFile(Path("level.json"), text))


@quick
@given(st.lists(objects, max_size=5), st.sampled_from(STYLES), st.data())
def test_changing_adding_and_removing_give_what_they_should_and_keep_comments(entries, style, data):
    indices = st.sets(st.integers(0, len(entries) - 1)) if entries else st.just(set())
    changes, more, gone = (
        {index: data.draw(objects) for index in data.draw(indices)},
        data.draw(st.lists(objects, min_size=1, max_size=2)),
        data.draw(indices),
    )
    before = document(style(entries))
    after = with_changes(before, {("objects", index): keys for index, keys in changes.items()})
    after = with_items(without_items(after, ("objects",), gone), ("objects",), more)
    assert (
        after.data["objects"]
        == [changes.get(index, each) for index, each in enumerate(entries) if index not in gone] + more
    )
    assert not after.recovered_errors
    assert after.file.text.count("// kept") == before.file.text.count("// kept")


@quick
@given(st.sampled_from(STYLES), st.permutations(range(6)), st.booleans(), st.booleans())
def test_edits_of_different_values_merge_into_both(style, order, i_add, they_add):
    def version(*changed, more):
        return style(
            [{"id": f"object {index}", "at": [100 + index if index in changed else index, 0]} for index in range(6)]
            + more
        )

    my_new, their_new = [{"mine": 1}] * i_add, [{"theirs": "too"}] * they_add
    result = merge_texts(version(more=[]), version(*order[:2], more=my_new), version(*order[2:4], more=their_new))
    either = (version(*order[:4], more=more) for more in (their_new + my_new, my_new + their_new))
    assert document(result).data in [document(text).data for text in either]


def test_a_conflict_is_raised_or_resolved_and_the_rest_still_merges():
    base, mine, theirs = "[1, 2, 3,\n4]", "[7, 2, 5,\n4]", "[8, 2, 3,\n6]"
    with pytest.raises(MergeConflictError):
        merge_texts(base, mine, theirs)
    assert [merge_texts(base, mine, theirs, side) for side in ("mine", "theirs")] == ["[7, 2, 5,\n6]", "[8, 2, 5,\n6]"]
    with pytest.raises(MergeConflictError):
        merge_texts('[\n{"a": 1},\n2]', '[\n{"a": 5},\n2]', "[\n2]")
