"""Two bundled tables, with column names that a student can read. data/README.md credits their makers."""

from typing import Any

import pandas as pd

from ..datasets import load_dataset

_PENGUIN_COLUMNS = {
    "bill_length_mm": "bill length",
    "bill_depth_mm": "bill depth",
    "flipper_length_mm": "flipper length",
    "body_mass_g": "body mass",
    "island": "island",
    "sex": "sex",
    "year": "year",
}
_PATIENT_COLUMNS = {
    "age": "age",
    "max HR": "peak heart rate",
    "cholesterol": "cholesterol",
    "major vessels colored": "vessels",
    "slope peak exc ST": "ECG slope",
    "chest pain": "chest pain",
    "thal": "scan",
    "gender": "sex",
    "exerc ind ang": "exercise angina",
    "fasting blood sugar > 120": "high sugar",
}
_PLAIN_LEVELS = {
    "typical ang": "typical",
    "atypical ang": "atypical",
    "fixed defect": "fixed",
    "reversable defect": "reversible",
}
PATIENT_TYPES: dict[str, Any] = {
    "cholesterol": "ratio",
    "ECG slope": ["upsloping", "flat", "downsloping"],
    "sex": "symmetric",
    "exercise angina": "asymmetric",
    "high sugar": "asymmetric",
}


def penguins() -> tuple[pd.DataFrame, pd.Series]:
    """The Palmer penguins that have no missing value, and the species of each. Units are mm and g.

    >>> table, species = penguins()
    >>> table.shape, species.nunique()
    ((333, 7), 3)
    """
    dataset = load_dataset("penguins")
    table = dataset.features[list(_PENGUIN_COLUMNS)].rename(columns=_PENGUIN_COLUMNS).dropna()
    species = dataset.labels[table.index].astype(str).rename("species")
    table = table.astype({"island": str, "sex": str, "year": int})
    return table.reset_index(drop=True), species.reset_index(drop=True)


def patients() -> tuple[pd.DataFrame, pd.Series]:
    """Ten attributes of the Cleveland heart patients, and each one's diagnosis. Six values are missing.

    `PATIENT_TYPES` declares the types that cannot be inferred.

    >>> table, diagnosis = patients()
    >>> table.shape, diagnosis.value_counts().to_dict()
    ((303, 10), {'no disease': 164, 'disease': 139})
    """
    dataset = load_dataset("heart")
    table = dataset.features[list(_PATIENT_COLUMNS)].rename(columns=_PATIENT_COLUMNS)
    for column in ["ECG slope", "chest pain", "scan", "sex"]:
        table[column] = table[column].astype(object).replace(_PLAIN_LEVELS)
    whole_numbers = ["age", "peak heart rate", "cholesterol", "exercise angina", "high sugar"]
    table = table.astype(dict.fromkeys(whole_numbers, int))
    diagnosis = dataset.labels.astype(int).map({0: "no disease", 1: "disease"})
    return table, diagnosis.rename("diagnosis")
