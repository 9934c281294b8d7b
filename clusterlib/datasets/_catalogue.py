"""What is known about each table before it is read."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    uci_id: int
    files: tuple[str, ...]  # UCI's original files, in the order in which they are joined
    rows: int  # in those files
    classes: int
    header: str  # the features in the files' order, then the label
    numeric: str = ""
    fractional: str = ""  # the other numeric columns hold whole numbers
    lacks_numbers: bool = False  # whether a numeric column holds a "?"
    label_first: bool = False  # in the original files
    unknown: str = "?"  # the category that UCI's server sends as a null
    served_as: dict[str, str] = field(default_factory=dict)  # the server's name of a column, and ours
    stand_in: str = ""  # what the bundled table is, where it is not the paper's

    @property
    def columns(self) -> list[str]:
        return self.header.split()


CATALOGUE = {
    "soybean": Entry(
        uci_id=91,
        files=("soybean-small.data",),
        rows=47,
        classes=4,
        header="""date plant-stand precip temp hail crop-hist area-damaged severity seed-tmt germination
            plant-growth leaves leafspots-halo leafspots-marg leafspot-size leaf-shread
            leaf-malf leaf-mild stem lodging stem-cankers canker-lesion fruiting-bodies
            external-decay mycelium int-discolor sclerotia fruit-pods fruit-spots seed
            mold-growth seed-discolor seed-size shriveling roots class""",
        stand_in="the complete rows of Soybean (Large) for the four diseases of Soybean (Small)",
    ),
    "voting": Entry(
        uci_id=105,
        files=("house-votes-84.data",),
        rows=435,
        classes=2,
        header="""handicapped-infants water-project-cost-sharing adoption-of-the-budget-resolution
            physician-fee-freeze el-salvador-aid religious-groups-in-schools
            anti-satellite-test-ban aid-to-nicaraguan-contras mx-missile immigration
            synfuels-corporation-cutback education-spending superfund-right-to-sue crime
            duty-free-exports export-administration-act-south-africa party""",
        label_first=True,
    ),
    "credit": Entry(
        uci_id=27,
        files=("crx.data",),
        rows=690,
        classes=2,
        header="A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16",
        numeric="A2 A3 A8 A11 A14 A15",
        fractional="A2 A3 A8",
        lacks_numbers=True,
    ),
    "mushroom": Entry(
        uci_id=73,
        files=("agaricus-lepiota.data",),
        rows=8124,
        classes=2,
        header="""cap-shape cap-surface cap-color bruises? odor gill-attachment gill-spacing gill-size
            gill-color stalk-shape stalk-root stalk-surface-above-ring stalk-surface-below-ring
            stalk-color-above-ring stalk-color-below-ring veil-type veil-color ring-number
            ring-type spore-print-color population habitat class""",
        label_first=True,
        served_as={"bruises": "bruises?"},
    ),
    "adult": Entry(
        uci_id=2,
        files=("adult.data", "adult.test"),
        rows=48842,
        classes=2,
        header="""age workclass fnlwgt education education-num marital-status occupation relationship race sex
            capital-gain capital-loss hours-per-week native-country income""",
        numeric="age fnlwgt education-num capital-gain capital-loss hours-per-week",
    ),
    "bank": Entry(
        uci_id=222,
        files=("bank-full.csv",),
        rows=45211,
        classes=2,
        header="""age job marital education default balance housing loan contact day month duration campaign
            pdays previous poutcome y""",
        numeric="age balance day duration campaign pdays previous",
        unknown="unknown",
        served_as={"day_of_week": "day"},
        stand_in="UCI's 10% sample of Bank Marketing",
    ),
}

# The nine tables of data/more, with their numeric columns. They exist only as bundled copies.
MORE = {
    "autompg": ["mpg", "displacement", "horsepower", "weight", "acceleration", "model_year"],
    "bridges": ["ERECTED", "LENGTH", "LANES"],
    "colic": ["RectalTemp", "Pulse", "RR", "NasogReflpH", "CellVolume", "TotProtein", "AbdCenTotProt"],
    "heart": ["age", "rest SBP", "cholesterol", "max HR", "ST by exercise", "major vessels colored"],
    "penguins": ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g", "year"],
    "promoters": [],
    "splice": [],
    "wisconsin": [],
    "zoo": ["legs"],
}
