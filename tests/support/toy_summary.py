"""The words of the task in toy_task.py."""

from spsvm_core.summary.task import TaskSummary


class CountSummary(TaskSummary):
    model_name = "Poisson regression"

    def direction(self, values, towards):
        return f"{values} → {'more' if towards else 'fewer'} of them"
