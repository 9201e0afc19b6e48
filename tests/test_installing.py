import json
import shlex
import sys

import pytest

from ucwm.installing import install_line

GIT = {"url": "https://example.org/ucwm.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        ({"url": "HERE/my%20copy", "dir_info": {}}, ["HERE/my copy[excel]"]),
        ({"url": "HERE/my%20copy", "dir_info": {"editable": True}}, ["--editable", "HERE/my copy[excel]"]),
        (GIT, ["ucwm[excel] @ git+https://example.org/ucwm.git@abc"]),
        ({"url": "https://example.org/u.whl"}, ["ucwm[excel] @ https://example.org/u.whl"]),
        ({"url": "HERE/deleted.whl"}, [".[excel]"]),
        ({}, [".[excel]"]),
    ],
)
def test_the_line_names_where_this_copy_came_from(tmp_path, monkeypatch, origin, arguments):
    install_line()  # Its imports need the real path.
    (tmp_path / "my copy").mkdir()
    (info := tmp_path / "ucwm-1.dist-info").mkdir()
    (info / "direct_url.json").write_text(json.dumps(origin).replace("HERE", tmp_path.as_uri()))
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    expected = [each.replace("HERE", str(tmp_path)) for each in arguments]
    assert shlex.split(install_line("excel"), comments=True) == ["pip", "install", *expected]
