"""How far the test rows have been used up."""


def looks_sentence(models: int | None) -> str:
    """`models` is None outside the dashboard, where nothing remembers earlier runs."""
    if models is None:
        return "This run tried 1 model on the test rows. If you ran others on them too, say how many."
    if models == 1:
        return "Only this 1 model was tried on the test rows."
    return (
        f"{models:,} models were tried on the test rows. If their results helped you to choose this one, "
        "its figure is too hopeful."
    )
