"""Each system, and how many texts it reads. A system imports only what it needs, when it loads."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

Write = Callable[[str, int], str]

BART, T5, SMOLLM = (
    "facebook/bart-large-cnn",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
MODERNBERT = "answerdotai/ModernBERT-large"
_CHARACTERS_PER_TOKEN, _CHARACTERS_PER_SENTENCE = 4, 140


class System(NamedTuple):
    label: str
    load: Callable[..., Write]
    sizes: tuple[int, int, int]  # Sentences, articles and long articles.
    packages: tuple[str, ...] = ("gistfit",)
    weights: str | None = None  # On the hub.


def cut_at_word() -> Write:
    return lambda text, limit: " ".join(text.split())[: limit + 1].rpartition(" ")[0]


def lexrank() -> Write:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
    from sumy.nlp.stemmers import Stemmer
    from sumy.nlp.tokenizers import Tokenizer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    class OfflineTokenizer(Tokenizer):
        """NLTK's splitters, without the table of abbreviations that is a separate download."""

        def _get_sentence_tokenizer(self, language: str) -> Any:
            return PunktSentenceTokenizer()

        def _get_word_tokenizer(self, language: str) -> Any:
            return NLTKWordTokenizer()

    tokenizer, summarizer = OfflineTokenizer("english"), LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def write(text: str, limit: int) -> str:
        document = PlaintextParser.from_string(text, tokenizer).document
        return " ".join(map(str, summarizer(document, max(1, limit // _CHARACTERS_PER_SENTENCE))))

    return write


def sequence_to_sequence(name: str, prefix: str, most_tokens: int) -> Write:
    """With the four beams and other settings that the model's makers give for summaries."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype="float32")

    def write(text: str, limit: int) -> str:
        inputs = tokenizer(
            prefix + text, truncation=True, max_length=most_tokens, return_tensors="pt"
        )
        output = model.generate(
            **inputs,
            min_length=0,
            max_new_tokens=limit // _CHARACTERS_PER_TOKEN,
            num_beams=4,
            length_penalty=2.0,
            no_repeat_ngram_size=3,
            early_stopping=True,
        )
        return tokenizer.decode(output[0], skip_special_tokens=True)

    return write


def prompted(name: str, most_tokens: int) -> Write:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")

    def write(text: str, limit: int) -> str:
        text = tokenizer.decode(tokenizer.encode(text, truncation=True, max_length=most_tokens))
        request = f"Summarize this text in at most {limit} characters.\n\n{text}"
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": request}], add_generation_prompt=True, return_tensors="pt"
        )
        tokens = limit // _CHARACTERS_PER_TOKEN
        output = model.generate(**inputs, do_sample=False, max_new_tokens=tokens)
        return tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return write


def ours(**options: Any) -> Write:
    import gistfit

    summarizer = gistfit.Summarizer(device="cpu", **options)
    summarizer.load()
    return lambda text, limit: summarizer.summarize(text, limit).text


def teacher() -> Write:
    from gistfit.engines.best import engine
    from peers.teacher import TorchReranker

    engine.LargeReranker = TorchReranker
    return ours(engine="best")


def ladder() -> Write:
    import gistfit

    summarizer = gistfit.Summarizer(device="cpu")
    return lambda text, limit: "".join(rung.text for rung in summarizer.ladder(text, limit)[-1:])


_FAST, _MEDIUM, _SLOW = (300, 60, 5), (60, 20, 1), (4, 20, 1)
_TRANSFORMERS = ("torch", "transformers")

SYSTEMS = {
    "cut": System("A cut at a word", cut_at_word, _FAST, ()),
    "sumy": System("sumy, LexRank", lexrank, _FAST, ("sumy", "numpy")),
    "compress": System("`compress`", ours, _FAST),
    "ladder": System("`compress`, a ladder up to the limit", ladder, (150, 20, 5)),
    "best": System("`best`", partial(ours, engine="best"), _MEDIUM, weights=MODERNBERT),
    "teacher": System(
        "`best`, with its teacher in torch",
        teacher,
        _MEDIUM,
        ("gistfit", *_TRANSFORMERS),
        MODERNBERT,
    ),
    "nacc": System("`nacc`", partial(ours, engine="nacc"), _FAST),
    "t5": System(
        "`t5-small`",
        partial(sequence_to_sequence, T5, "summarize: ", 512),
        _SLOW,
        _TRANSFORMERS,
        T5,
    ),
    "smollm": System(
        "SmolLM2-135M, prompted", partial(prompted, SMOLLM, 1024), _SLOW, _TRANSFORMERS, SMOLLM
    ),
    "bart": System(
        "`bart-large-cnn`",
        partial(sequence_to_sequence, BART, "", 1024),
        _SLOW,
        _TRANSFORMERS,
        BART,
    ),
}
