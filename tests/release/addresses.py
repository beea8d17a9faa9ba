"""Every page address and link parameter of release 3653c0c, for tests/pages/test_released_addresses.py."""

PAGES = {
    "/": "Explore",
    "/data": "Data",
    "/groups": "Groups",
    "/validate": "Validate",
    "/compare": "Compare",
    "/export": "Export",
    "/learn": "Learn",
    "/radius": "Radius",
    "/papers": "Papers",
}
_MODEL = "keep=2&norm=1&C=7&C_prime=0.5&fill=false&refit=false&multiclass=per_class&class_weight=balanced"
# No value is a default, so a page that has understood it writes it back.
LINKS = [
    f"/?example=ionosphere&groups=Seventeen+pulses&{_MODEL}&folds=2&seed=3",
    f"/radius?example=ionosphere&groups=Seventeen+pulses&{_MODEL}&folds=2&seed=3&view=bounds&step=1",
    "/radius?example=wdbc&x=mean+area&y=worst+texture&mu=0.25",
    "/radius?view=dimensions&distribution=simplex&rows=50&lowest=2&highest=9&dimensions=5",
    "/radius?view=trade&model=r-svm-plus&two_columns=true&cost=2&radius=exact&outliers=0.1"
    "&kernel=poly&degree=3&gamma=0.5&sample=50&at=1",
    "/learn?lesson=1&seed=3&present=true&mode=B&C=5&points=-1_0_-1_1~1_0_1_1",
    "/learn?lesson=2&q=4",
    "/learn?lesson=3&keep=2",
    "/learn?lesson=3&mode=fixed&epsilon=0.1",
    "/learn?lesson=3&mode=nusvc&nu=0.4",
    "/learn?lesson=4&correlation=0.9",
    "/learn?lesson=5&spread=4",
    "/learn?lesson=6&keep=3",
    "/learn?lesson=7&stretch=1.25",
    "/learn?lesson=8&columns=100",
    "/papers?experiment=kernels",
]
