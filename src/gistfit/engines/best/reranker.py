"""The large reranker, which reads a passage and all its chains in one pass of ModernBERT."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.best.pieces import chain_pieces, read_tokenizer, text_pieces
from gistfit.engines.compress.knapsack import Chain
from gistfit.engines.compress.passage import Passage
from gistfit.engines.compress.verdicts import STARTING_VERDICT, Calibration, asks_of
from gistfit.options import Device, Style
from gistfit.runtime.devices import check_device, runs_on_cpu
from gistfit.runtime.folder import ModelFolder
from gistfit.runtime.hub.session import open_session
from gistfit.runtime.hub.weights import TOKENIZER
from gistfit.runtime.pieces import Floats, Ints
from gistfit.runtime.products import product
from gistfit.runtime.reranking.adapter import read_adapter
from gistfit.runtime.reranking.modernbert import (
    EMBEDDINGS,
    ModernBertGraph,
    Past,
    empty_past,
    modernbert_weights,
    window_of,
)

LARGEST_FAULT = 15.0


class _LastRead(threading.local):
    """The keys and values of a thread's last passage, until that passage is freed.

    They take tens of MB, so no other's are kept.
    """

    def __init__(self) -> None:
        self.pasts: WeakKeyDictionary[Passage, Past] = WeakKeyDictionary()


class LargeReranker:
    """It is shared between threads, and no text has any effect on the next one's verdicts."""

    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        check_device(device)
        self.calibration = Calibration.of(folder.settings)
        self._heads = read_adapter(folder, ("roles.", "ask.", "faults.", "mean."))
        weights = modernbert_weights(folder)
        self._tokenizer = read_tokenizer(weights.folder / TOKENIZER)
        self._embeddings = weights.array(EMBEDDINGS)
        self._window = window_of(weights.config)
        self._empty_past, self._last = empty_past(weights.config), _LastRead()
        self.session = open_session(weights, partial(ModernBertGraph, weights), device)

    def verdicts(
        self, passage: Passage, chains: Sequence[Chain], characters: int, style: Style
    ) -> Floats:
        """Return [chains, 4] for one chain or more, and a limit of this many characters."""
        text = text_pieces(passage, self._tokenizer)
        asks = self._linear("ask", asks_of(passage, chains, characters, style))
        spelt = (chain_pieces(chain, text.spelling, style) for chain in chains)
        rows = [
            self._embeddings[ids] + self._heads["roles.weight"][roles] + ask
            for (ids, roles), ask in zip(spelt, asks, strict=True)
        ]
        lengths = np.array([len(each) for each in rows], np.int64)
        states = self._states(passage, text.ids, rows, lengths)
        return np.stack([self._verdict(each) for each in np.split(states, lengths.cumsum()[:-1])])

    def _states(self, passage: Passage, text: Ints, rows: list[Floats], lengths: Ints) -> Floats:
        """Return the chains' last states. A passage's variants do not read its text again."""
        pasts = self._last.pasts
        if passage not in pasts:
            pasts.clear()
        past, unread = (pasts[passage], text[:0]) if pasts else (self._empty_past, text)
        inputs = _layout(len(text), len(unread), lengths, self._window) | past
        inputs["embeddings"] = np.concatenate([self._embeddings[unread], *rows], dtype=np.float32)
        # A GPU reads a text again in little time, and would have to send back all its keys.
        keeps_text = len(unread) and runs_on_cpu(self.session)
        states: Floats
        states, *present = self.session.run(None if keeps_text else ["states"], inputs)
        if keeps_text:
            pasts[passage] = dict(zip(past, present, strict=True))
        return states

    def _verdict(self, states: Floats) -> Floats:
        """Return a chain's verdict. One fault fails a line, so faults pool by a soft maximum."""
        faults = self._linear("faults", states).clip(-LARGEST_FAULT, LARGEST_FAULT)
        verdict = np.array(STARTING_VERDICT, np.float32) + self._linear("mean", states.mean(axis=0))
        verdict[:2] -= np.logaddexp.reduce(faults)
        return verdict

    def _linear(self, name: str, rows: Floats) -> Floats:
        return product(rows, self._heads[f"{name}.weight"]) + self._heads[f"{name}.bias"]


def _layout(text_length: int, unread: int, lengths: Ints, window: int) -> dict[str, NDArray[Any]]:
    """Return the graph's inputs that say where each row lies, and which rows it attends to.

    The first `unread` rows are the text's: all of it, or none.
    The positions of every chain go on from the text's end. A local layer sees `window` either way.
    """
    steps = np.arange(lengths.max())
    is_filled = steps < lengths[:, None]
    padded_steps = np.minimum(steps, lengths[:, None] - 1)  # Padding repeats a chain's last row.
    first_rows = unread + lengths.cumsum() - lengths
    of_text, of_slots = np.arange(unread), text_length + padded_steps.ravel()
    is_key = np.pad(is_filled, ((0, 0), (text_length, 0)), constant_values=True)
    is_key = is_key.repeat(len(steps), axis=0)
    distances = np.abs(of_slots[:, None] - np.arange(text_length + len(steps)))
    visible = {
        "text_mask.global": np.ones((unread, unread), bool),
        "text_mask.local": np.abs(of_text[:, None] - of_text) <= window,
        "chain_mask.global": is_key,
        "chain_mask.local": (is_key & (distances <= window))[:, max(text_length - window, 0) :],
    }
    indices = {
        "positions": np.concatenate([of_text, of_slots[is_filled.ravel()]])[None],
        "text_length": [unread],
        "slots": first_rows[:, None] + padded_steps,
        "filled": np.flatnonzero(is_filled),
    }
    return {
        **{name: np.asarray(each, np.int64) for name, each in indices.items()},
        **{name: np.where(each, 0, -np.inf).astype(np.float32) for name, each in visible.items()},
    }
