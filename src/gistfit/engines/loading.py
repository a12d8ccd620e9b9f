"""Finding and loading an engine's model. Nothing heavy is imported until one is needed."""

from gistfit.engines.base import Engine
from gistfit.errors import ModelError
from gistfit.models.folder import ModelFolder, shipped
from gistfit.options import Options


def open_folder(options: Options) -> ModelFolder:
    if options.model is None:
        return ModelFolder(shipped(options.engine or "compress"))
    folder = ModelFolder(options.model)
    if options.engine not in (None, folder.engine):
        raise ModelError(f"{folder.path} holds a {folder.engine} model, not a {options.engine} one")
    return folder


def load_engine(folder: ModelFolder) -> Engine:
    try:
        if folder.engine == "compress":
            from gistfit.engines.compress.engine import CompressEngine

            return CompressEngine(folder)
        if folder.engine == "nacc":
            from gistfit.engines.nacc.engine import NaccEngine

            return NaccEngine(folder)
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(
            f"{folder.path} is damaged: a setting is missing or wrong: {error}"
        ) from error
    raise ModelError(f"{folder.path} is for the engine {folder.engine!r}, which this gistfit lacks")
