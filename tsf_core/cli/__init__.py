"""The `tsf` command. Each command imports what it needs when it runs, to keep `--help` quick."""

import atexit
import gc
import signal
import sys

import typer

from tsf_core.cli import expression, importing, report, review, serve, validation, workspace
from tsf_core.errors import UserError

app = typer.Typer(
    help="Target Success Forecast: how likely a drug target is to reach the market, and why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("app")(serve.serve)
app.command()(review.lookup)
app.command()(review.score)
app.command()(review.rank)
app.command()(report.report)
app.command()(workspace.build)
app.command()(workspace.fit)
app.command()(workspace.prepare)
app.command()(workspace.rates)
app.command()(validation.benchmark)
app.command()(validation.backtest)
app.command()(validation.factors)
app.command()(validation.source_gain)
app.command()(validation.phases)
app.command("map")(validation.latent_map)
app.command("import")(importing.import_data)
app.command()(expression.expression)


@app.callback()
def _before_a_command(context: typer.Context) -> None:
    if context.invoked_subcommand == "app":
        return
    # Unwind when told to stop, so that worker processes stop too.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # A short command would spend a tenth of its time collecting garbage, on its way in and out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
