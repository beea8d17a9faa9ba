"""A figure with its interval, as text."""

from spsvm_core.tasks.evaluation import Estimate, Measure


def interval_text(estimate: Estimate, measure: Measure) -> str:
    """As in "2.1% to 5.6%", with the lower number first."""
    ends = (estimate.high, estimate.low) if measure.is_complement else (estimate.low, estimate.high)
    return " to ".join(map(measure.text, ends))


def estimate_text(estimate: Estimate, measure: Measure) -> str:
    return f"{measure.text(estimate.value)} (95% interval {interval_text(estimate, measure)})"


def signed(text: str) -> str:
    """A number's text with a true minus sign."""
    return text.replace("-", "−")
