from stipule.findings import Finding, Severity, Span

LINE = "    enum: [low, high, urgent]"
AWKWARD = (
    "<script>alert(1)</script> **bold** [link](https://example.com) ![i](x) a|b `c|<d>` ]]> & 100%0A @all #12 "
    ":smile: $x$ \\ \r\n::error::forged\n##[error]forged"
    "\n# heading \x1b[31m \x9b \x00 \x07 \u202e \u2028 \uffff \ud800 end"
)


def finding(severity="error", **fields):
    defaults = {
        "rule": "enum-value-added",
        "message": "`priority` can now be urgent",
        "contract": "ticket_v1",
        "pointer": "/properties/priority/enum/2",
        "span": Span("schemas/ticket_v1.yaml", 14, 23, 14, 29, LINE),
    }
    return Finding(severity=Severity(severity), **defaults | fields)
