import os
from pathlib import Path

import pytest

from sandbox.level.files.text_file import TextFile
from sandbox.level.params.sources import with_parameter
from sandbox.level.parsing.json_document import JsonDocument


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"player": {"mass": 1.0} /* kept */}', '{"player": {"mass": 2.5} /* kept */}'),
        ('{ " Player.Mass ": "1" }', '{ " Player.Mass ": 2.5 }'),
        ("{}", '{"player": {"mass": 2.5}}'),
        ("{\n}\n", '{\n  "player": {"mass": 2.5}\n}\n'),
        ('{"ring.radius": 8}', '{"ring.radius": 8, "player.mass": 2.5}'),
        (
            '{"player": {\r\n\t"width": 1 // wide, yes\r\n}}',
            '{"player": {\r\n\t"width": 1, // wide, yes\r\n\t"mass": 2.5\r\n}}',
        ),
        ('{"player": {\n  "width": 1,\n}}', '{"player": {\n  "width": 1,\n  "mass": 2.5,\n}}'),
    ],
)
def test_only_the_value_changes_and_a_new_one_follows_the_files_style(before, after):
    document = JsonDocument(TextFile(Path("params.json"), before))
    assert with_parameter(document, (), "player.mass", 2.5).file.text == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_saving_keeps_the_encoding_and_the_line_ends(tmp_path, encoding):
    path, text = tmp_path / "params.json", '{\r\n  // θ, 重さ\r\n  "player.mass": 1\r\n}'
    path.write_bytes(text.encode(encoding))
    with_parameter(JsonDocument.read(path), (), "player.mass", 7.0).file.save()
    assert path.read_bytes() == text.replace("1", "7").encode(encoding)


@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["no bom", "bom"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_saving_keeps_the_byte_order_and_its_mark(tmp_path, encoding, bom):
    path, text = tmp_path / "params.json", bom + '{"player.mass": 1} // θ 🌳'
    path.write_bytes(text.encode(encoding))
    with_parameter(JsonDocument.read(path), (), "player.mass", 7.0).file.save()
    assert path.read_bytes() == text.replace("1", "7").encode(encoding)


def test_a_failed_save_leaves_the_old_file_whole_and_no_temporary_file(tmp_path, monkeypatch):
    path = tmp_path / "params.json"
    path.write_text("{}")

    def full_disk(_handle):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        TextFile(path, '{"a": 1}').save()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("params.json", "{}")]
