"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import os

import click

from phrasemill.cli import (
    cloud,
    demo,
    enrich,
    evaluate,
    extract,
    gaps,
    ingest,
    init,
    reindex,
    search,
    serve,
    status,
    train,
    watch,
    worker,
)
from phrasemill.cli.config import configured_defaults
from phrasemill.core.version import __version__

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="phrasemill")
@click.pass_context
def main(context: click.Context) -> None:
    """Tag search indexes with keyphrases, for facets and tag clouds.

    Nearly every option is also a setting in phrasemill.toml and a PHRASEMILL_* variable.
    """
    if context.invoked_subcommand != "train":
        # We run a process on each core, so NumPy's own threads would only fight them.
        for name in _THREAD_LIMITS:
            os.environ.setdefault(name, "1")
    context.default_map = configured_defaults(main)


for command in (
    demo.demo,
    search.search,
    status.status,
    extract.extract,
    enrich.enrich,
    train.train,
    evaluate.evaluate,
    gaps.gaps,
    ingest.ingest,
    init.init,
    reindex.reindex,
    reindex.retry,
    reindex.remove,
    watch.watch,
    worker.worker,
    serve.serve,
    cloud.cloud,
):
    main.add_command(command)
