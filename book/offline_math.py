"""Formulas as MathML, which browsers draw by themselves. Sphinx's own way loads a script from the web."""

import re
from html import escape

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

logger = logging.getLogger(__name__)

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
OPENING = {"{", "(", "[", r"\{", r"\left", r"\begin", r"\lvert", r"\lVert"}
CLOSING = {"}", ")", "]", r"\}", r"\right", r"\end", r"\rvert", r"\rVert"}
GAPS = {r"\qquad", r"\quad"}  # between formulas that stand side by side
OPERATORS = {"=", "+", "-", r"\approx", r"\le", r"\ge"}  # a line may break before these
AFTER_OPERAND = re.compile(r"[^\s=+^_,-]\s*$")  # and so not before the sign of a number


def _mathml(latex: str, node: nodes.Element, *, block: bool) -> str:
    try:
        return LatexToMathML(fancy_error=False).convert_with_local_state(latex, displaystyle=block)
    except LatexError as error:
        logger.warning("cannot draw the formula %s: %s", node.astext(), error, location=node)
        return escape(latex)


def _split(latex: str) -> list[list[str]]:
    """The formulas of a display, each in pieces. A browser never breaks MathML, but wraps the pieces."""
    formulas = [[""]]
    depth = 0
    for token in TOKEN.findall(latex):
        depth += (token in OPENING) - (token in CLOSING)
        if depth == 0 and token in GAPS:
            formulas.append([""])
        elif depth == 0 and token in OPERATORS and AFTER_OPERAND.search(formulas[-1][-1]):
            formulas[-1].append("{}" + token)  # the empty group keeps the space before the operator
        else:
            formulas[-1][-1] += token
    return [[piece for piece in pieces if piece.strip()] for pieces in formulas]


def _visit_inline(translator: HTML5Translator, node: nodes.math) -> None:
    translator.body.append(_mathml(node.astext(), node, block=False))
    raise nodes.SkipNode


def _visit_block(translator: HTML5Translator, node: nodes.math_block) -> None:
    translator.body.append('<div class="formula">')
    for pieces in _split(node.astext()):
        drawn = "".join(_mathml(piece, node, block=True) for piece in pieces)
        translator.body.append(f"<div>{drawn}</div>")
    translator.body.append("</div>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (_visit_inline, None), (_visit_block, None))
    return {"parallel_read_safe": True}
