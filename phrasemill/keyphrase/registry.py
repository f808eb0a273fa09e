"""Lists the methods, settles which method, parser and model the options mean, and loads them."""

import importlib
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from phrasemill.core.errors import ModelError, OptionError
from phrasemill.core.model_file import DATA, ModelFile, read_model_file, read_shipped
from phrasemill.core.options import DEFAULT_INFLATION, METHODS, PRESETS, ExtractionOptions
from phrasemill.keyphrase.base import Method, Setup
from phrasemill.text.parsers.base import (
    BUILTIN,
    BUILTIN_GIVES,
    Annotation,
    load_syntactic_parser,
    require,
)
from phrasemill.thesaurus.vocabulary import Vocabulary

CONCEPTS = "vocabulary"
"""The name of the method that --vocabulary selects, in place of one that finds free phrases."""
_SYNTAX = BUILTIN_GIVES | {Annotation.DEPENDENCIES}


@dataclass(frozen=True)
class MethodSpec:
    """A method's modules, the annotations that it needs, and its default parser and model."""

    module: str
    """The module that has `load(setup, model_file) -> Method`."""
    trainer: str | None
    """The module that has `train(job) -> Trained`."""
    needs: frozenset[Annotation] = BUILTIN_GIVES
    default_parser: str = BUILTIN
    shipped_model: str | None = None


METHOD_SPECS = {
    ("svm", "default"): MethodSpec("svm.method", "svm.trainer", shipped_model="svm.model"),
    ("lda", "default"): MethodSpec("lda.method", "lda.trainer", shipped_model="lda.model"),
    ("svm", "paper"): MethodSpec(
        "papers.svm", "papers.svm_trainer", _SYNTAX | {Annotation.PENN_TAGS}, "stanza"
    ),
    ("lda", "paper"): MethodSpec("papers.lda", None, _SYNTAX, "stanza"),
    (CONCEPTS, "default"): MethodSpec("concepts.method", "concepts.trainer"),
}


def resolve(options: ExtractionOptions) -> tuple[Setup, ModelFile | None]:
    """Settles the method, preset and parser, and reads the model file, if there is one.

    A model implies its own method, preset and parser. Asking for others is an error.
    """
    for name, choices in (("method", METHODS), ("preset", PRESETS)):
        if (value := getattr(options, name)) and value not in choices:
            raise OptionError(f"There is no {name} {value!r}; there is {' and '.join(choices)}.")
    model_file = read_model_file(options.model.expanduser()) if options.model else None
    made_with = model_file.header if model_file else {}
    method = options.method or made_with.get("method", METHODS[0])
    preset = options.preset or made_with.get("preset", PRESETS[0])
    if options.vocabulary or made_with.get("method") == CONCEPTS:
        _require_fit_for_concepts(options, model_file)
        method = CONCEPTS
    if model_file:
        if (str(made_with.get("method")), str(made_with.get("preset"))) not in METHOD_SPECS:
            raise ModelError(
                f"{model_file.path} is not a model of a method that this phrasemill has."
            )
        _require_same(model_file, "method", method)
        _require_same(model_file, "preset", preset)
    if options.inflation != DEFAULT_INFLATION and (method, preset) != ("lda", "paper"):
        raise OptionError("--inflation applies only to --method lda --preset paper.")
    method_spec = METHOD_SPECS[method, preset]

    spec = options.parser or str(made_with.get("parser_spec", method_spec.default_parser))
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
    if model_file:
        _require_same(model_file, "parser", setup.parser_name)
    require(method_spec.needs, parser.gives if parser else BUILTIN_GIVES, setup.parser_name)
    if model_file is None and method_spec.shipped_model:
        model_file = read_shipped(DATA / method_spec.shipped_model)
    return setup, model_file


def without_vocabulary(options: ExtractionOptions) -> ExtractionOptions:
    """The options for extracting free phrases: without the vocabulary or a concept model."""
    model = options.model
    if model and read_model_file(model.expanduser()).header.get("method") == CONCEPTS:
        model = None
    return replace(options, model=model, vocabulary=None, label_language=None)


def load_method(setup: Setup, model_file: ModelFile | None) -> Method:
    method: Method = import_part(METHOD_SPECS[setup.method, setup.preset].module).load(
        setup, model_file
    )
    return method


def import_part(name: str) -> ModuleType:
    """Imports a method's module or its trainer."""
    try:
        return importlib.import_module(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("gensim"):
            raise
        raise ModelError(
            "Fitting topics needs gensim, which does not install on Python 3.14 or later. Run this "
            "on Python 3.13; a model that is trained there works on any version."
        ) from error


def _require_fit_for_concepts(options: ExtractionOptions, model_file: ModelFile | None) -> None:
    if model_file and not options.vocabulary:
        raise ModelError(
            f"The model {model_file.path} suggests concepts: name its --vocabulary too."
        )
    if model_file and model_file.header.get("method") != CONCEPTS:
        raise ModelError(
            f"The model {model_file.path} finds free phrases, and cannot be used with "
            "--vocabulary. Leave out --model, or make one with `train --vocabulary`."
        )
    if options.preset == "paper":
        raise OptionError("Neither paper uses a vocabulary: leave out --preset or --vocabulary.")


def _require_same(model_file: ModelFile, name: str, wanted: str) -> None:
    if (own := model_file.header.get(name)) != wanted:
        raise ModelError(
            f"The model {model_file.path} was made with --{name} {own}, and cannot be used with "
            f"{wanted}. Leave out --{name}, or train a model for it."
        )


def _findable(spec: str) -> str:
    """Makes a parser spec's path absolute, so that a model finds its parser from any folder."""
    kind, _, place = spec.partition(":")
    return f"{kind}:{Path(place).resolve()}" if place and Path(place).exists() else spec
