"""`stipule bump`: copy a contract to its next version."""

import os

import click

from stipule.cli.project import complete_ids, open_project, project_root, root_option
from stipule.errors import UsageError
from stipule.files import write_file
from stipule.registry.scaffold import add_to_index, next_id, next_version

_INHERITED = ("owner", "compatibility", "targets", "send")


@click.command("bump")
@click.argument("contract_id", metavar="ID", shell_complete=complete_ids)
@root_option
def command(contract_id: str) -> None:
    """Copy a contract to its next version, which may break what the old one promised.

    Comments stay, and the version tag changes, in the examples too. The index entry is copied, less its
    status and consumers.

    \b
    Example:
      stipule bump ticket_classification_v1
    """
    root, project = project_root(), open_project()
    contract = project.contract(contract_id)
    new_id = next_id(contract)
    if new_id in project.files:
        raise UsageError(f"{project.files[new_id][0]} already exists: edit it, or run `stipule bump {new_id}`")
    old_file = root / project.files[contract_id][0]
    new_file = old_file.with_stem(new_id)
    write_file(new_file, next_version(contract))
    click.echo(f"Wrote {os.path.relpath(new_file)}")
    entry = project.index.settings.get("contracts", {}).get(contract_id, {})
    inherited = {key: entry[key] for key in _INHERITED if key in entry}
    if inherited and new_id not in project.index.entries:
        add_to_index(root, project.index, "contracts", {new_id: inherited})
        click.echo(f"Copied {', '.join(inherited)} to its entry in {project.index.document.name}")
