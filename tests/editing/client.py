"""An editor, as far as the tests and the benchmark need one."""

import asyncio
import contextlib
import os
import sys

import pytest_lsp
from lsprotocol import types

from tests.conftest import ROOT

PATIENCE = 120


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.texts, self.version = {}, 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_text("utf-8") if text is None else text
        item = types.TextDocumentItem(self.uri(name), "cozo", self.version, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def save(self, name):
        (self.folder / name).write_bytes(self.texts[name].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    async def type(self, name, text):
        """The diagnostics of the new text."""
        if name not in self.texts:
            self.open(name, text)
        self.texts[name], self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.diagnostics.pop(self.uri(name), None)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.until(name, lambda found: self.client.versions[self.uri(name)] == document.version)

    async def until(self, name, holds):
        async with asyncio.timeout(PATIENCE):
            while (found := self.client.diagnostics.get(self.uri(name))) is None or not holds(found):
                await asyncio.sleep(0.005)
        return list(found)

    def after(self, name, fragment):
        """The document, and the position at the end of `fragment`."""
        before = self.texts[name][: self.texts[name].index(fragment) + len(fragment)]
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        return self.document(name), types.Position(before.count("\n"), column)


def _client():
    """pytest-lsp's, which checks answers against an editor's capabilities. It also keeps the diagnostics' versions."""
    client = pytest_lsp.make_test_lsp_client()
    client.versions, features = {}, client.protocol.fm.features
    keep = features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]

    def published(params):
        client.versions[params.uri] = params.version
        keep(params)

    features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = published
    return client


@contextlib.asynccontextmanager
async def editing(folder, *options):
    command = [sys.executable, "-m", "ucwm", "lsp", *options]
    client = await pytest_lsp.ClientServerConfig(
        command, _client, os.environ | {"PYTHONPATH": str(ROOT)}
    ).start()
    try:
        await client.initialize_session(
            types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code"))
        )
        yield Editor(client, folder)
    finally:
        await client.shutdown_session()
        await client.stop()
