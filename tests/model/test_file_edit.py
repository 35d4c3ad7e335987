import pytest

from agentgit.model.codex_patch import file_edits
from agentgit.model.file_edit import FileEdit, Replacement


@pytest.mark.parametrize(
    ("text", "replacement", "expected"),
    [
        ("a a\n", Replacement("a", "b"), "b a\n"),
        ("a a\n", Replacement("a", "b", everywhere=True), "b b\n"),
        ("a\r\nb\r\n", Replacement("a\nb", "c\nd"), "c\r\nd\r\n"),
        ("x\n  a\n  b\ny\n", Replacement("a\nb", "c"), "x\nc\ny\n"),
        ("ba\na\n", Replacement("a\n", "c\n", whole_lines=True), "ba\nc\n"),
        ("a\n", Replacement("z", "c"), None),
    ],
)
def test_a_replacement_gives_the_file_as_it_will_be(text, replacement, expected):
    assert FileEdit("f", replacements=(replacement,)).applied_to(text) == expected


def test_a_codex_patch_updates_moves_adds_and_deletes():
    update, add, delete = file_edits(
        "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n one\n\n-two\n+2\n@@\n+end\n"
        "*** Add File: c\n+new\n*** Delete File: d\n*** End Patch\n"
    )
    assert (update.applied_to("one\n\ntwo\n"), update.moved_to) == ("one\n\n2\nend\n", "b")
    assert (add, delete) == (FileEdit("c", "new\n"), FileEdit("d", ""))
