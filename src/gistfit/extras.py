"""The optional parts of an install."""

from importlib.util import find_spec

from gistfit.errors import OptionError

_MODULES = {
    "llm": ("openai",),
    "rewrite": ("torch", "transformers"),
    "train": ("torch", "transformers", "onnx", "onnxscript", "peft", "scipy", "matplotlib"),
}


def require_extra(extra: str, user: str) -> None:
    for module in _MODULES[extra]:
        if not find_spec(module):
            raise OptionError(f'{user} needs {module}; install it with: pip install ".[{extra}]"')
