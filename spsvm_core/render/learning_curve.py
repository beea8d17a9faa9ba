"""Would more samples help?"""

import numpy as np

from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, band, framed, line
from spsvm_core.tasks.evaluation import Measure


def learning_figure(points: np.ndarray, measure: Measure) -> Figure:
    rows, errors, spreads = points
    curve = line(rows, errors, measure.title, style.RETRAINED) | {
        "mode": "lines+markers",
        "hovertemplate": "%{y} from %{x:,.0f} rows<extra></extra>",
    }
    return framed(
        f"Cross-validated {measure.name}, ± standard error",
        [band(rows, np.maximum(errors - spreads, 0), errors + spreads, style.RETRAINED), curve],
        xaxis={"title": {"text": "Training rows in each fold"}, "rangemode": "tozero"},
        yaxis={"tickformat": measure.tick, "hoverformat": measure.tick, "rangemode": "tozero"},
        showlegend=False,
    )
