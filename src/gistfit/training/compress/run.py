"""`gistfit train compress`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from gistfit.engines.compress.judge import JUDGE
from gistfit.engines.compress.passage import Passage, describe
from gistfit.engines.compress.picker import PICKER, Picker
from gistfit.engines.compress.selection import one_pass_sentences, shortlist
from gistfit.engines.runtime import PieceTable
from gistfit.errors import InputError
from gistfit.models.folder import COMMON_WORDS, GRAPH
from gistfit.pairs import Pair
from gistfit.text.cleaning import clean
from gistfit.text.source import Source
from gistfit.training.compress.labels import style_of
from gistfit.training.compress.network import LinkNetwork
from gistfit.training.compress.picker import train_picker
from gistfit.training.compress.task import CompressTask
from gistfit.training.encoder import Encoder
from gistfit.training.export import export_graph, restore_weights
from gistfit.training.job import Job

_INSIDE_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]+\b")
_EXAMPLE = "The exporter traces one example. Its sizes must all differ, and be more than two."


def train_compress(job: Job, documents: Sequence[Pair] = ()) -> None:
    """`documents` teach the sentence picker alone, which is far cheaper than the link scorer."""
    torch.manual_seed(job.schedule.seed)
    parsed_before = bool(job.init and job.init.settings.get("parses"))
    parses = parsed_before or any(pair.arcs for pair in job.pairs)
    network = LinkNetwork(Encoder(job.base, job.dropout, job.layers), parses)
    if job.init:
        restore_weights(network, job.init, new=() if parsed_before else ("parser.", "severed."))
    pieces = PieceTable.quantize(network.encoder.tokenizer, network.encoder.table.numpy())
    pairs, documents = _cleaned(job.pairs), _cleaned(documents)
    start = job.init.read(PICKER) if job.init else None
    picker_file = train_picker([*pairs, *documents], pieces, start, job.schedule.seed)
    picker = Picker.load(pieces, picker_file)

    examples = list(_narrowed(pairs, picker))
    if not examples:
        raise InputError("no training text has any words")
    validation = list(_narrowed(_cleaned(job.validation), picker))
    progress = job.train(CompressTask(network.to(job.torch_device), examples, validation))

    common = common_words([*pairs, *documents])
    common |= set(job.init.read_words(COMMON_WORDS)) if job.init else set()
    files = {
        GRAPH: _export(network.cpu(), pieces),
        PICKER: picker_file,
        COMMON_WORDS: json.dumps(sorted(common)).encode(),
        **pieces.files(),
    }
    if job.init and job.init.has(JUDGE):
        files[JUDGE] = job.init.read(JUDGE)
    job.save(
        progress, {"base": job.base, "layers": network.encoder.layers, "parses": parses}, files
    )


def common_words(pairs: Sequence[Pair]) -> set[str]:
    """Words that seldom take a capital inside a sentence, and so are not names."""
    texts = {pair.text for pair in pairs}
    counts = Counter(word for text in texts for word in _INSIDE_SENTENCE.findall(text))
    return {w for w, count in counts.items() if w.islower() and count >= 4 + 2 * counts[w.title()]}


def _cleaned(pairs: Sequence[Pair]) -> list[Pair]:
    return [_with_text(pair, clean(pair.text, "auto").text) for pair in pairs]


def _with_text(pair: Pair, text: str) -> Pair:
    return pair if text == pair.text else replace(pair, text=text, arcs=())


def _narrowed(pairs: Sequence[Pair], picker: Picker) -> Iterator[Pair]:
    """Each pair, with a long text replaced by the shortlist that inference would read."""
    for pair in pairs:
        source = Source(pair.text)
        if not any(source.words(sentence) for sentence in source.sentences):
            continue
        if one_pass_sentences(source) is not None:
            yield pair
            continue
        limit = max(pair.limits or map(len, pair.summaries))
        chosen = shortlist(source, picker.scores(source)[style_of(pair.summaries[0])], limit)
        lines = (("\n\n" if s.opens_line else " ") + source.line(s, finished=False) for s in chosen)
        if any(source.words(sentence) for sentence in chosen):
            yield _with_text(pair, "".join(lines).strip())


def _export(network: LinkNetwork, pieces: PieceTable) -> bytes:
    source = Source(_EXAMPLE)
    arrays = describe(Passage.of(source, source.sentences), pieces.tokenizer)._asdict()
    arrays = {"vectors": pieces.vectors(arrays.pop("ids")), **arrays}
    inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return export_graph(network, inputs, {name: [0] for name in inputs} | {"kinds": [0, 1]})
