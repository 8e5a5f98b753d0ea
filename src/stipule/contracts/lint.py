"""Would a target take this? For a bare schema, a contract, or the tools of one request."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from stipule.contracts.definition import Definition, Kind, kind_named
from stipule.errors import CompileError, ContractError
from stipule.findings import Finding, Severity
from stipule.schema.document import Document
from stipule.schema.model import Schema
from stipule.schema.normal import OWN_KEY
from stipule.schema.walk import Json
from stipule.vendors.lint import Member, lint_heading, lint_schema, lint_toolset
from stipule.vendors.profiles import NO_PROJECT, Profile, profile

RESOLVED = "resolves this"
UNRESOLVED = "does not resolve this"


def lint(schema: object, target: str, *, kind: str | None = None, name: str | None = None) -> list[Finding]:
    """What `target` would refuse (errors), not enforce (warnings) or may not take (notes) in a schema as written.

    `schema` is a contract, or any JSON value: it need not be valid or self-contained. `kind` is `response` or `tool`,
    and `name` is the name on the wire. Both default to what the contract or its `x-stipule` says.
    """
    kind = kind and kind_named(kind)
    if isinstance(schema, Definition):
        return _as_written(schema, profile(target, schema.profiles), kind or schema.kind, name or schema.name)
    vendor = profile(target)
    try:
        value = Document.of(schema).value
    except ContractError as error:
        return [replace(finding, target=vendor.name) for finding in error.findings]
    settings = value.pop(OWN_KEY, None) if isinstance(value, dict) else None
    if isinstance(settings, dict):
        kind = kind or (Kind.TOOL if str(settings.get("kind")).lower() == Kind.TOOL else None)
        name = name or (settings["name"] if isinstance(settings.get("name"), str) else None)
    kind = kind or Kind.RESPONSE
    return [*_heading(vendor, kind, name, value), *lint_value(value, vendor, kind)]


def lint_value(schema: Json, vendor: Profile, kind: str) -> list[Finding]:
    """As-written findings for a plain JSON value, each saying what compiling would do about it."""
    return _with_outlook(lint_schema(schema, vendor, kind), lambda: Schema.of(schema), vendor, kind)


def lint_contract(contract: Definition, target: str, send: str = "as-written") -> list[Finding]:
    """Located findings. Under `compiled` they are the losses, or the reasons why the contract does not compile."""
    vendor = profile(target, contract.profiles)
    if send == "as-written":
        return _as_written(contract, vendor, contract.kind, contract.name)
    findings = [*_named(contract, lint_heading(vendor, contract.kind, contract.name))]
    findings += lint_compiled(contract.model, vendor, contract.kind)
    return [replace(finding, contract=contract.id) for finding in findings]


def lint_compiled(model: Schema, vendor: Profile, kind: str) -> Sequence[Finding]:
    from stipule.vendors.compile.compiler import compile_schema

    try:
        return compile_schema(model, vendor, kind).losses
    except CompileError as error:
        return error.findings


def lint_tools(name: str, contracts: Sequence[Definition], target: str, send: str = "as-written") -> list[Finding]:
    """What the tools of the toolset `name` get wrong only together. A finding about no one place has no span."""
    vendor = profile(target, next((each.profiles for each in contracts if each.profiles), NO_PROJECT))
    members = [Member(each.name, each.kind, each.schema) for each in contracts]
    findings = lint_request(members, vendor, send, lambda: [each.model for each in contracts])
    return [
        replace(each, contract=name, span=contracts[index].model.locate(each.pointer) if each.pointer else each.span)
        for index, each in findings
    ]


def lint_request(
    members: Sequence[Member], vendor: Profile, send: str, models: Callable[[], Sequence[Schema]]
) -> list[tuple[int, Finding]]:
    """Findings of the request as a whole, each with the index of the member that it points into."""
    written = lint_toolset(members, vendor)
    if send == "as-written" and not written:
        return []
    from stipule.vendors.compile.compiler import compile_together

    try:
        compile_together(models(), vendor)
    except (CompileError, ContractError) as error:
        refusals = error.findings
    else:
        refusals = ()
    sent = [member._replace(schema=True) for member in members]
    lasting = lint_toolset(sent, vendor)  # Names and the count of tools, which no rewrite changes.
    if send == "as-written":
        subjects = {finding.subject for _, finding in lasting}
        return [(at, _told(each, not refusals and each.subject not in subjects)) for at, each in written]
    return lasting or [(0, replace(each, pointer="")) for each in refusals]


def _as_written(contract: Definition, vendor: Profile, kind: str, name: str) -> list[Finding]:
    model = contract.model
    findings = lint_schema(model.written, vendor, kind, well_formed=True)
    located = [
        replace(finding, contract=contract.id, span=model.locate(finding.pointer))
        for finding in _with_outlook(findings, lambda: model, vendor, kind)
    ]
    return [*_named(contract, _heading(vendor, kind, name, model.written)), *located]


def _heading(vendor: Profile, kind: str, name: str | None, schema: Json) -> list[Finding]:
    description = schema.get("description") if isinstance(schema, dict) else None
    return [_told(finding, False) for finding in lint_heading(vendor, kind, name, description)]


def _named(contract: Definition, findings: Iterable[Finding]) -> list[Finding]:
    """A name that is not written out comes from the file's, so its finding stands at the nearest place."""
    return [
        replace(each, contract=contract.id, span=contract.model.documents[0].span(each.pointer or f"/{OWN_KEY}/name"))
        for each in findings
    ]


def _with_outlook(findings: list[Finding], model: Callable[[], Schema], vendor: Profile, kind: str) -> list[Finding]:
    if all(finding.severity is Severity.NOTE for finding in findings):
        return findings
    from stipule.vendors.compile.compiler import compile_schema

    try:
        compiled = compile_schema(model(), vendor, kind).schema
    except (CompileError, ContractError) as error:
        obstacle = error.findings[0].message
        return [each if each.severity is Severity.NOTE else _told(each, False, obstacle) for each in findings]
    left = {each.message for each in lint_schema(compiled, vendor, kind, well_formed=True)}
    return [each if each.severity is Severity.NOTE else _told(each, each.message not in left) for each in findings]


def _told(finding: Finding, resolved: bool, obstacle: str | None = None) -> Finding:
    outlook = RESOLVED if resolved else f"{UNRESOLVED}: {obstacle}" if obstacle else UNRESOLVED
    return replace(finding, details={"compiling": outlook, **finding.details})
