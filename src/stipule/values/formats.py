"""What is known of each asserted format. The engine stays the judge of any one string."""

from typing import NamedTuple


class Format(NamedTuple):
    samples: tuple[str, ...]
    typical: str
    """A pattern of which nearly every match is valid."""
    bound: str = ""
    """A pattern that every valid string matches."""
    within: tuple[str, ...] = ()
    """Formats that accept all that this one does."""
    always: bool = False
    """Whether every match of `typical` is valid."""


def _regular(pattern: str, *samples: str) -> Format:
    return Format(samples, pattern, pattern, always=True)


_LEAP_YEAR = r"(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"(\d{{4}}-{_DAY}|{_LEAP_YEAR}-02-29)"
_MINUTE = r"([01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_MINUTE}:[0-5]\d(\.\d+)?([Zz]|[+-]{_MINUTE})"
_ANY_TIME = rf"{_MINUTE}:([0-5]\d|60)(\.\d+)?([Zz]|[+-]{_MINUTE})"
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_HOST = r"([a-zA-Z0-9]{1,60}\.)*[a-zA-Z]{1,20}"
_EMAIL = rf"^[a-zA-Z0-9_+-]{{1,64}}@{_HOST}$"
_PATH = r"(/[a-zA-Z0-9_.~-]*)*(\?[a-z=&]*)?(#[a-z]*)?"
_URI = rf"^[a-z][a-z0-9]*:(//[a-z0-9.-]+|[a-z0-9:@]*){_PATH}$"
_REFERENCE = rf"{_URI}|^[a-z0-9]*{_PATH}$"
_SCHEME = r"^[a-zA-Z][a-zA-Z0-9+.-]*:"
_POINTER = r"(/([^~/]|~[01])*)*"
_PAGES = ("https://example.com/page", "http://example.com", "urn:example:1", "mailto:user@example.com")

FORMATS = {
    "date": _regular(f"^{_DATE}$", "2025-01-15", "2024-02-29"),
    "time": Format(("09:30:00Z", "09:30:00.250+07:00", "23:59:60Z"), f"^{_TIME}$", f"^{_ANY_TIME}$", always=True),
    "date-time": Format(
        ("2025-01-15T09:30:00Z", "2025-01-15T09:30:00.250+07:00", "2016-12-31T23:59:60Z"),
        f"^{_DATE}[Tt]{_TIME}$",
        f"^{_DATE}[Tt]{_ANY_TIME}$",
        always=True,
    ),
    "duration": Format(("PT15M", "P1DT12H", "P2W"), r"^P(\d+[YMWD]|T\d+[HMS])$", r"^P[\s\S]{2}"),
    "email": Format(
        ("user@example.com", "first.last+tag@mail.example.org", '"a b@c"@example.com', "user@[192.0.2.1]"),
        _EMAIL,
        r"[\s\S]@[\s\S]",
    ),
    "idn-email": Format(("user@example.com", "người@ví-dụ.example"), _EMAIL, r"[\s\S]@[\s\S]"),
    "hostname": Format(("example.com", "api-1.example.org", "localhost"), f"^{_HOST}$", r"^[a-zA-Z0-9.-]{1,253}$"),
    "idn-hostname": Format(("example.com", "ví-dụ.example"), f"^{_HOST}$"),
    "ipv4": _regular(rf"^{_OCTET}(\.{_OCTET}){{3}}$", "192.0.2.1", "255.255.255.255"),
    "ipv6": Format(
        ("2001:db8::1", "::", "0000:0000:0000:0000:0000:ffff:255.255.255.255"),
        r"^[0-9a-fA-F]{1,4}((:[0-9a-fA-F]{1,4}){7}|:(:[0-9a-fA-F]{1,4}){1,6})$",
        r"^[0-9a-fA-F:.]{2,45}$",
    ),
    "uuid": _regular(
        r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$",
        "3f2b8c1e-7d4a-4e9b-a6c5-1b0d9e8f7a62",
        "00000000-0000-0000-0000-000000000000",
    ),
    "uri": Format(_PAGES, _URI, f"{_SCHEME}[!-~]*$", ("uri-reference", "iri", "iri-reference")),
    "uri-reference": Format((*_PAGES, "/page", "#top"), _REFERENCE, within=("iri-reference",)),
    "iri": Format((*_PAGES, "https://example.com/café"), _URI, _SCHEME, ("iri-reference",)),
    "iri-reference": Format((*_PAGES, "/page", "/café"), _REFERENCE),
    "uri-template": Format(("https://example.com/orders/{id}", "/page"), _REFERENCE),
    "json-pointer": _regular(f"^{_POINTER}$", "/items/0", "/a~1b"),
    "relative-json-pointer": Format(("1/name", "0#"), rf"^(0|[1-9]\d*)(#|{_POINTER})$", r"^\d"),
    "regex": Format(("^[a-z]+$", "a|b"), r"^[a-zA-Z0-9 .^$|]*$"),
}
