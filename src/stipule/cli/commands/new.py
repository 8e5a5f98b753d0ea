"""`stipule new`: start a contract."""

import os

import click

from stipule.cli.project import open_project, project_root, root_option
from stipule.contracts.definition import Kind, Risk
from stipule.errors import UsageError
from stipule.files import write_file
from stipule.registry.project import EDITOR_FOLDER
from stipule.registry.scaffold import contracts_folder, from_template, modeline, versioned_id


@click.command("new")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind], case_sensitive=False),
    help="Default: response, or tool with --risk.",
)
@click.option(
    "--risk", type=click.Choice([risk.value for risk in Risk], case_sensitive=False), help="For a tool. Default: high."
)
@root_option
def command(name: str, kind: str | None, risk: str | None) -> None:
    """Start a contract that passes the gate. NAME gets _v1 unless it has a version.

    \b
    Example:
      stipule new cancel_order --kind tool --risk high
    """
    if risk and kind == Kind.RESPONSE:
        raise UsageError("--risk is for tools: leave it out, or give --kind tool")
    contract_id, root, project = versioned_id(name), project_root(), open_project()
    if contract_id in project.files:
        where = project.files[contract_id][0]
        raise UsageError(f"{where} already has that id: start its next version with `stipule bump {contract_id}`")
    file = f"{contracts_folder(project)}/{contract_id}.yaml"
    text = from_template(kind or ("tool" if risk else "response"), id=contract_id, risk=risk or Risk.HIGH)
    write_file(root / file, modeline(file) + text if (root / EDITOR_FOLDER).is_dir() else text)
    click.echo(f"Wrote {os.path.relpath(root / file)}")
