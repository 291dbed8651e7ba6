"""A finding as one line of JSON."""

import json
from typing import Any

from lpsym.document import Fault, Finding
from lpsym.render.verdicts import unprintable
from lpsym.statements.statement import Statement, declaration_text


def json_line(finding: Finding) -> str:
    """Every key is always there, as null or empty where it does not apply."""
    claim, case, result = finding.claim, finding.case, finding.result
    citations = case.statement.citations if isinstance(case.statement, Statement) else ()
    fields: dict[str, Any] = {
        "file": claim.place.file,
        "line": case.place.line if case.place.file == claim.place.file else claim.place.line,
        "name": case.name,
        "verdict": finding.verdict,
        "checked_by": finding.checked_by,
        "ok": finding.ok,
        "value": None,
        "witness": None,
        "step": None,
        "reason": None,
        "seconds": 0.0,
        "principles": [],
        "scope": None,
        "assumptions": [citation.text for citation in citations],
        "explanation": [],
        "misprints": [
            {"column": finding.column_of(entry), "printed": entry.printed, "right": entry.right}
            for entry in finding.misprints
        ],
    }
    if isinstance(result, Fault):
        return json.dumps(fields | {"reason": result.message})
    fields |= {
        "step": result.step,
        "reason": result.reason,
        "seconds": round(result.seconds, 6),
        "principles": result.principles,
        "scope": result.scope or None,
        "explanation": [explanation.sentence for explanation in result.explanations],
    }
    if result.certificate:
        fields["explanation"] += [f"under the {declaration_text(axiom)}" for axiom in result.statement.axioms]
    row = {name.text: value for name, value in result.statement.settings}
    try:
        if result.verdict == "refuted":
            fields["witness"] = {name: str(value) for name, value in (row | result.witness).items()}
            fields["witness"] |= {each.text: declaration_text(each) for each in result.particular}
        fields["value"] = result.value and str(result.value)
    except Exception as error:
        fields["explanation"].append(unprintable(error))
    return json.dumps(fields)
