"""What must hold of every breach that --fit mends, and of every source that loses nothing."""

from .compiling import codes, compiled, model_of, refusal
from .verifying import errors, verdict_of


def verified(source, **options):
    """The compiled model, once it has passed."""
    model = model_of(source, **options)
    verdict = verdict_of(source, model)
    assert errors(verdict) == set(), verdict.findings
    return model


def mended(source, code, **options):
    """The model that --fit makes of a source which is refused without it."""
    assert refusal(source, code, **options).hint.endswith("Or compile with --fit.")
    assert code in codes(compiled(source, fit=True, **options), "warning")
    model = verified(source, fit=True, **options)
    assert code in [repair.code for repair in model.provenance.repairs]
    return model
