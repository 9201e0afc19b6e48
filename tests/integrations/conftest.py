import os

import pytest

from examples.chat import mock_models
from tests.conftest import written
from tests.integrations.provider import Provider

# Before any of these libraries is imported: no downloads, and no telemetry.
_LOCAL = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
os.environ |= {f"LITELLM_LOCAL_{name}": "True" for name in _LOCAL}
os.environ |= {"LITELLM_TELEMETRY_DISABLED": "true", "LITELLM_MODE": "PRODUCTION"}
os.environ |= {
    f"{maker}_TRACING{end}": "false" for maker in ("LANGSMITH", "LANGCHAIN") for end in ("", "_V2")
}

ROUTES = {
    "hours": "reply[text] <- [['We open at nine.']];\nfound[d, from, to] := token['hours', from, to], d = 'ANSWER';",
    "code": "target[name] <- [['code']];\nfound[d, from, to] := evidence['is_code', from, to], d = 'FORWARD';",
    "automatic": "target[name] <- [['cheap']];\nfound[d, from, to] := meta['model', 'auto'], d = 'FORWARD', from = 0, to = 0;",  # noqa: E501
}
HEAD = (
    "?[decision, category, severity, from, to] := found[decision, from, to], category = null, severity = 0;"
)


@pytest.fixture(scope="session")
def routes(tmp_path_factory):
    files = {}
    for priority, (name, datalog) in enumerate(ROUTES.items(), 610):
        files[f"rules_cozo/screening/{name}.cozo"] = f"priority[value] <- [[{priority}]];\n{datalog}\n{HEAD}"
        files[f"translations/screening/{name}.md"] = f"# {name}\n"
    return written(tmp_path_factory.mktemp("routes"), files)


@pytest.fixture(scope="session")
def model_server():
    with mock_models.serving() as server:
        server.RequestHandlerClass = Provider
        yield server


@pytest.fixture
def models(model_server):
    """Mock models on loopback, with the `requests` of this test."""
    model_server.requests.clear()
    return model_server
