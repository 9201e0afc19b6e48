"""A sentence-embedding model, which labels texts for the scorecard to learn from. Only learning uses it."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from ucwm.errors import InputError
from ucwm.learning.scorecard import Array

_MAX_TOKENS = 256
_BATCH = 32
_NEIGHBOURS = 10
_FEW_EXAMPLES = 4
_BORROWED = 15


class Model:
    """A Hugging Face name, or a folder, with `tokenizer.json` and `onnx/model.onnx` or `model.onnx`."""

    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(_file(name, "tokenizer.json"))
            self._session = onnxruntime.InferenceSession(_file(name, "onnx/model.onnx"), options)
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._tokenizer.enable_padding()
            self._vectors(["Can it embed a text?"])
        except Exception as error:  # The three libraries share no narrower base.
            cause = " ".join(str(error).split())[:300]
            raise InputError(
                f"cannot get the teacher `{name}`: {cause}\nName a sentence-embedding model on Hugging Face, "
                "or a folder, that has tokenizer.json and onnx/model.onnx; or learn without a teacher."
            ) from None

    def words(self) -> list[str]:
        """Those that it knows whole, the commonest first."""
        ids = self._tokenizer.get_vocab()
        return list(dict.fromkeys(word.lstrip("▁Ġ") for word in sorted(ids, key=ids.__getitem__)))

    def embed(self, texts: Sequence[str], progress: Callable[[int], None]) -> Array:
        # Texts of one length need no padding.
        order = np.argsort([len(text) for text in texts], kind="stable")
        batches = []
        for start in range(0, len(texts), _BATCH):
            batches.append(self._vectors([texts[index] for index in order[start : start + _BATCH]]))
            progress(min(start + _BATCH, len(texts)))
        vectors: Array = np.concatenate(batches)[np.argsort(order)]
        return vectors

    def _vectors(self, texts: list[str]) -> Any:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = (
            np.array([each.ids for each in encoded]),
            np.array([each.attention_mask for each in encoded]),
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(
            None, {each.name: inputs[each.name] for each in self._session.get_inputs()}
        )[0]
        sums = np.einsum("btd,bt->bd", tokens, mask.astype(tokens.dtype))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _file(model: str, path: str) -> str:
    if (folder := Path(model)).is_dir():
        return str(folder / path if (folder / path).exists() else folder / Path(path).name)
    from huggingface_hub import hf_hub_download

    return hf_hub_download(model, path)


class Teacher:
    """Takes the vectors of the labelled texts, of the unlabelled ones, and of single words."""

    def __init__(self, labelled: Array, unlabelled: Array, words: Array) -> None:
        self._labelled, self._unlabelled, self._words = labelled, unlabelled, words
        if len(unlabelled):
            search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS + 1, len(unlabelled))).fit(unlabelled)
            self._neighbours = search.kneighbors(unlabelled, return_distance=False)

    def teach(self, rows: Array, targets: Array, words_a_label: int) -> tuple[Array, Array]:
        """What to learn from, given only the labels of `rows`: some rows among all three kinds, and their targets."""
        known = self._labelled[rows]
        model = self._fitted(known, targets.argmax(axis=1))

        def opinion(vectors: Array) -> Array:
            logs = np.full((len(vectors), targets.shape[1]), -np.inf, np.float32)
            logs[:, model.classes_] = model.predict_log_proba(vectors)
            return logs

        # Its doubts about a labelled text say which labels are alike.
        lessons = [(rows, (targets + special.softmax(opinion(known) / 2, axis=1)) / 2)]
        first = len(self._labelled)
        if count := len(self._unlabelled):
            lessons.append((first + np.arange(count), self._label(np.exp(opinion(self._unlabelled)), known)))
        if len(self._words):
            centres = targets[:, :-1].T @ known / np.maximum(targets[:, :-1].sum(axis=0), 1)[:, None]
            nearness = (centres - known.mean(axis=0) / 2) @ self._words.T
            nearest = np.unique(np.argsort(-nearness, axis=1, kind="stable")[:, :words_a_label])
            lessons.append(
                (first + count + nearest, special.softmax(2 * opinion(self._words[nearest]), axis=1))
            )
        return np.concatenate([at for at, _ in lessons]), np.concatenate([each for _, each in lessons])

    def _fitted(self, known: Array, labels: Array) -> Any:
        """Labels with very few examples first borrow the unlabelled texts that are most surely theirs."""
        model = LogisticRegression(C=30, class_weight="balanced", max_iter=200)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # That examples are few.
            model.fit(known, labels)
        lacks = _FEW_EXAMPLES - np.bincount(labels)[model.classes_]
        most = len(self._unlabelled) // (2 * len(lacks))
        for share in (1 / 3, 2 / 3, 1) if (lacks > 0).any() and most else ():
            chances = model.predict_proba(self._unlabelled)
            best, rows = chances.argmax(axis=1), np.argsort(-chances.max(axis=1), kind="stable")
            rows = np.concatenate(
                [
                    rows[best[rows] == at][: int(share * min(most, _BORROWED) * (lack > 0))]
                    for at, lack in enumerate(lacks)
                ]
            )
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                model.fit(np.vstack([known, self._unlabelled[rows]]), [*labels, *model.classes_[best[rows]]])
        return model

    def _label(self, alone: Array, known: Array) -> Array:
        """Texts lean toward their neighbours' labels. One that is far from every example is "none of these"."""
        agreed = alone
        for _ in range(5):
            agreed = (
                alone + sum(agreed[column] for column in self._neighbours.T) / self._neighbours.shape[1]
            ) / 2
        sure: Array = agreed**3 / (agreed**3).sum(axis=1, keepdims=True)
        search = NearestNeighbors(n_neighbors=1).fit(known)
        far = search.kneighbors(self._unlabelled)[0][:, 0] > np.quantile(search.kneighbors()[0], 0.995)
        far &= len(known) >= _FEW_EXAMPLES * (sure.shape[1] - 1)  # Fewer do not show how far a label reaches.
        sure[far] = np.eye(sure.shape[1])[-1]
        return sure
