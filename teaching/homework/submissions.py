"""Find each student's notebooks, and name whatever is out of place."""

from pathlib import Path

from .assignments import ASSIGNMENTS


def find_submissions(folder: Path) -> tuple[list[tuple[str, str]], list[str]]:
    """Every student with every assignment that anyone handed in, and a remark on each stray file."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; give the one that holds STUDENT/ASSIGNMENT/")
    students: list[str] = []
    handed_in: set[str] = set()
    strays: list[str] = []
    layout = f"a notebook belongs in STUDENT/ASSIGNMENT/, where ASSIGNMENT is one of {', '.join(ASSIGNMENTS)}"
    for entry in _visible(folder):
        if not entry.name.isprintable() or not entry.name.strip():
            strays.append(f"{entry.name!r}: not marked, since that name cannot be a student's id")
            continue
        if entry.name in ASSIGNMENTS:
            strays.append(f"{entry.name}: not marked; {layout}")
            continue
        try:
            inside = _visible(entry)
        except OSError as error:
            strays.append(f"{entry.name}: not marked ({error.strerror}); {layout}")
            continue
        students.append(entry.name)
        for path in inside:
            if path.name in ASSIGNMENTS and path.is_dir():
                handed_in.add(path.name)
            elif path.suffix == ".ipynb" and path.stem in ASSIGNMENTS and not path.with_suffix("").is_dir():
                handed_in.add(path.stem)
            else:
                strays.append(f"{entry.name}/{path.name}: not marked; {layout}")
    if not handed_in:
        raise ValueError("\n".join([f"{folder} holds no submission: {layout}", *strays]))
    return [(student, assignment) for student in students for assignment in sorted(handed_in)], strays


def find_notebook(folder: Path) -> Path:
    """The notebook that is named after its folder, or else the only one there. The folder may be left out."""
    if not folder.is_dir():
        loose = folder.with_suffix(".ipynb")
        if loose.is_file():
            return loose
        raise FileNotFoundError(f"no {loose.name} was found")
    entries = _visible(folder)
    notebooks = [path for path in entries if path.suffix.lower() == ".ipynb" and path.is_file()]
    named = [path for path in notebooks if path.name == f"{folder.name}.ipynb"]
    if named or len(notebooks) == 1:
        return (named or notebooks)[0]
    names = ", ".join(repr(path.name) for path in entries) or "nothing"
    raise FileNotFoundError(f"there is no {folder.name}.ipynb; the folder holds {names}")


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
