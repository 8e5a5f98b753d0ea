"""HTML in which every string is text unless this module made it."""

import html
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import TypeAlias

from stipule.report.escaping import json_text, visible_lines


class Html(str):
    """Markup that is safe as it stands."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"

_VOID = ("input", "link", "meta")
# Should any text ever get through as markup, it could still run and fetch nothing.
_POLICY = "default-src 'none'; style-src 'self' file:; script-src 'self' file:; img-src data:; base-uri 'none'"


def tag(element: str, /, *content: Content, **attributes: str | None) -> Html:
    """An element. Write `class_` for class and `data_x` for data-x; an attribute that is None is left out."""
    listed = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_escape(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return Html(f"<{element}{listed}>" if element in _VOID else f"<{element}{listed}>{_join(content)}</{element}>")


def _join(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else _escape(content)
    return "" if content is None else "".join(map(_join, content))


def _escape(text: str) -> str:
    return html.escape(visible_lines(text))


def prose(text: str) -> Content:
    """Text in which `code` is set as code."""
    return [tag("code", part) if index % 2 else part for index, part in enumerate(re.split(r"`([^`\n]+)`", text))]


def badge(text: str, tone: str = "plain", href: str | None = None) -> Html:
    return tag("a" if href else "span", text, class_=f"badge {tone}", href=href)


def json_block(value: object) -> Html:
    return tag("pre", tag("code", json_text(value, indent=2)), tabindex="0")


def table(header: list[str], rows: Content, name: str) -> Html:
    head = tag("thead", tag("tr", (tag("th", title, scope="col") for title in header)))
    return tag("div", tag("table", head, tag("tbody", rows), id=name), class_="sheet")


def slug(name: str) -> str:
    """`name` as part of a file name or an anchor, distinct even where letter case is not."""
    plain = re.sub(r"[^a-z0-9_-]", "-", name.lower())[:100]
    return plain if plain == name else f"{plain}.{sha256(ascii(name).encode()).hexdigest()[:8]}"


def page(title: str, site: str, content: Content, *, top: str = "") -> str:
    """A whole document. `top` leads from it to the site's folder."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("link", rel="stylesheet", href=f"{top}catalog.css"),
        tag("script", src=f"{top}catalog.js", defer=""),
    )
    hint = "Search contracts, fields, values, owners"
    search = tag("input", type="search", name="q", placeholder=hint, aria_label=hint, autocomplete="off")
    home = f"{top}index.html"
    bar = tag("header", tag("a", site, href=home, class_="site"), tag("form", search, action=home, role="search"))
    footer = tag("footer", "Vendor facts are dated, and were not checked against live APIs. Made by Stipule.")
    return f"<!doctype html>\n{tag('html', head, tag('body', bar, tag('main', content), footer), lang='en')}\n"
