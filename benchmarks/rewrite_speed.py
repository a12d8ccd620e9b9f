"""`rewrite` with all its candidates, beside one greedy generation in transformers, on every core.

Usage: GISTFIT_DATA=CORPORA python benchmarks/rewrite_speed.py
"""

import resource
import time

import torch
from samples import shuffled
from transformers import AutoModelForCausalLM

import gistfit
from gistfit.engines.causal.base_model import BaseModel
from gistfit.engines.rewrite.countdown import REQUEST
from gistfit.training.inputs import INPUT_CHARACTERS, model_input
from gistfit.training.rewrite import REWRITE_BASE

LIMIT, TEXTS = 160, 10

texts = [pair.text for pair in shuffled("cnndm", "validation")[:TEXTS]]
summarizer = gistfit.Summarizer(engine="rewrite")
summarizer.summarize(max(texts, key=len), 450)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Before the peer is loaded.

base = BaseModel(REWRITE_BASE)
peer = AutoModelForCausalLM.from_pretrained(REWRITE_BASE, dtype=base.dtype)
ours = theirs = 0.0
for text in texts:
    started = time.perf_counter()
    summary = summarizer.summarize(text, LIMIT).text
    ours += time.perf_counter() - started
    # The peer reads the same narrowed text, and writes as many tokens.
    prompt = torch.tensor([base.prompt(REQUEST.format(text=model_input(text, INPUT_CHARACTERS)))])
    tokens, started = len(base.encode(summary)) + 1, time.perf_counter()
    peer.generate(prompt, do_sample=False, min_new_tokens=tokens, max_new_tokens=tokens)
    theirs += time.perf_counter() - started
print(f"{base.dtype}, {torch.get_num_threads()} threads, seconds for each article at {LIMIT}:")
print(f"rewrite {ours / TEXTS:.2f}, one greedy generation {theirs / TEXTS:.2f}; peak {peak:.2f} GB")
