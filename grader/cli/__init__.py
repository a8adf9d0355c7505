"""The `grader` command: thin shells over the API."""

from typing import Any

import click

from grader.cli.authoring import check, init, schema, suggest
from grader.cli.export import export
from grader.cli.grade import grade
from grader.cli.gradebook import gradebook
from grader.cli.key import key
from grader.cli.new import new
from grader.cli.render import render
from grader.cli.server import links, responses, serve, staff
from grader.cli.shared import warn
from grader.cli.submit import submit
from grader.errors import GraderError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraderError as error:
            warn(f"Error: {error}")
        except BrokenPipeError:
            raise
        except OSError as error:
            warn(f"Error: {error.filename or 'grader'}: {error.strerror}.")
        ctx.exit(1)


@click.group(
    cls=_Commands,
    commands=[
        serve,
        links,
        staff,
        responses,
        submit,
        check,
        export,
        init,
        new,
        schema,
        suggest,
        grade,
        gradebook,
        key,
        render,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="quiz-grader")
def main() -> None:
    """Grade quizzes and numeric homework, and say which mistake produced a wrong answer."""
