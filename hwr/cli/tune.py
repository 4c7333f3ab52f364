"""`hwr tune`: fit a model's weights to transcribed lines."""

import argparse

from hwr.cli.options import add_jobs, add_language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file, or the name of a bundled model")
    add("dev", nargs="+", metavar="DEV", help="transcribed lines or pages that it has not seen")
    add("-o", "--output", metavar="M", help="the model file to write (default: replace MODEL)")
    add("--second-lm", metavar="LM", help="an ARPA file or KenLM binary to rescore readings with")
    add(
        "--criterion",
        choices=["likelihood", "discrimination", "bounded"],
        default="likelihood",
        help="what to maximise; bounded is discrimination near the likeliest weights "
        "(default: %(default)s)",
    )
    add_language(parser, "by the transcripts")
    add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from hwr.training.retuning import tune

    result = tune(**{name: value for name, value in vars(options).items() if name != "run"})
    print(f"Wrote {options.output or options.model}, tuned on {result.lines:,} lines.")
    print(f"Before: CER {result.cer_before:.2f}%, WER {result.wer_before:.2f}%")
    print(f"After:  CER {result.cer:.2f}%, WER {result.wer:.2f}%")
    print(", ".join(f"{name} {value:.3g}" for name, value in result.weights.items()))
    if result.problems:
        print(f"Skipped, for the causes given above: {len(result.problems):,}")
    return 1 if result.problems else 0
