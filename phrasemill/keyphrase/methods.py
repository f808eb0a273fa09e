"""Settles which method, with which parser and model, is meant, and loads it."""

import importlib
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from phrasemill.core.errors import ModelError, OptionError
from phrasemill.core.options import DEFAULT_INFLATION, ExtractionOptions
from phrasemill.keyphrase.archive import DATA, Archive, read_archive, read_shipped
from phrasemill.keyphrase.method import Method, Setup
from phrasemill.keyphrase.parsers.parser import (
    BUILTIN,
    BUILTIN_GIVES,
    load_syntactic_parser,
    require,
)
from phrasemill.keyphrase.recipes import CONCEPTS, METHODS, PRESETS, RECIPES
from phrasemill.keyphrase.vocabulary.prepared import Vocabulary


def resolve(options: ExtractionOptions) -> tuple[Setup, Archive | None]:
    """A model implies its own method, preset and parser. Asking for others is an error."""
    for name, choices in (("method", METHODS), ("preset", PRESETS)):
        if (value := getattr(options, name)) and value not in choices:
            raise OptionError(f"There is no {name} {value!r}; there is {' and '.join(choices)}.")
    archive = read_archive(options.model.expanduser()) if options.model else None
    made_with = archive.header if archive else {}
    method = options.method or made_with.get("method", METHODS[0])
    preset = options.preset or made_with.get("preset", PRESETS[0])
    if options.vocabulary or made_with.get("method") == CONCEPTS:
        _require_fit_for_concepts(options, archive)
        method = CONCEPTS
    if archive:
        if (str(made_with.get("method")), str(made_with.get("preset"))) not in RECIPES:
            raise ModelError(f"{archive.path} is not a model of a method that this phrasemill has.")
        _require_same(archive, "method", method)
        _require_same(archive, "preset", preset)
    if options.inflation != DEFAULT_INFLATION and (method, preset) != ("lda", "paper"):
        raise OptionError("--inflation applies only to --method lda --preset paper.")
    recipe = RECIPES[method, preset]

    spec = options.parser or str(made_with.get("parser_spec", recipe.default_parser))
    parser = None if spec == BUILTIN else load_syntactic_parser(spec, options.language)
    vocabulary = Vocabulary.open(options.vocabulary) if options.vocabulary else None
    setup = Setup(
        method,
        preset,
        _findable(spec),
        parser,
        options.inflation,
        vocabulary,
        options.label_language,
    )
    if archive:
        _require_same(archive, "parser", setup.parser_name)
    require(recipe.needs, parser.gives if parser else BUILTIN_GIVES, setup.parser_name)
    if archive is None and recipe.shipped_model:
        archive = read_shipped(DATA / recipe.shipped_model)
    return setup, archive


def without_vocabulary(options: ExtractionOptions) -> ExtractionOptions:
    """The same choices for free phrases, to which a model of concepts does not apply."""
    model = options.model
    if model and read_archive(model.expanduser()).header.get("method") == CONCEPTS:
        model = None
    return replace(options, model=model, vocabulary=None, label_language=None)


def load_method(setup: Setup, archive: Archive | None) -> Method:
    method: Method = import_part(RECIPES[setup.method, setup.preset].module).load(setup, archive)
    return method


def import_part(name: str) -> ModuleType:
    """A recipe's module or its trainer."""
    try:
        return importlib.import_module(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("gensim"):
            raise
        raise ModelError(
            "Fitting topics needs gensim, which does not install on Python 3.14 or later. Run this "
            "on Python 3.13; a model that is trained there works on any version."
        ) from error


def _require_fit_for_concepts(options: ExtractionOptions, archive: Archive | None) -> None:
    if archive and not options.vocabulary:
        raise ModelError(f"The model {archive.path} suggests concepts: name its --vocabulary too.")
    if archive and archive.header.get("method") != CONCEPTS:
        raise ModelError(
            f"The model {archive.path} finds free phrases, and cannot be used with --vocabulary. "
            "Leave out --model, or make one with `train --vocabulary`."
        )
    if options.preset == "paper":
        raise OptionError("Neither paper uses a vocabulary: leave out --preset or --vocabulary.")


def _require_same(archive: Archive, name: str, wanted: str) -> None:
    if (own := archive.header.get(name)) != wanted:
        raise ModelError(
            f"The model {archive.path} was made with --{name} {own}, and cannot be used with "
            f"{wanted}. Leave out --{name}, or train a model for it."
        )


def _findable(spec: str) -> str:
    """With an absolute path, so that a model finds its parser from any folder."""
    kind, _, place = spec.partition(":")
    return f"{kind}:{Path(place).resolve()}" if place and Path(place).exists() else spec
