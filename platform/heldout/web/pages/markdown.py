"""Instructors' Markdown with $maths$, as HTML that can run nothing and load nothing."""

from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

HTML_TAGS = (
    "a blockquote br code div em h2 h3 h4 h5 h6 hr img li ol p pre s span strong "
    "table tbody td th thead tr ul"
)
MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle "
    "msub msubsup msup mtable mtd mtext mtr munder munderover"
)
MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant "
    "maxsize minsize movablelimits rspace scriptlevel stretchy width"
)

_CLEANER = nh3.Cleaner(
    tags={*HTML_TAGS.split(), *MATH_TAGS.split()},
    attributes={"a": {"href", "title"}, "img": {"alt", "src"}, "ol": {"start"}}
    | {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
    allowed_classes={"div": {"math"}, "code": {"language-python"}},
    # So that the keyboard can scroll what is too wide.
    set_tag_attribute_values={tag: {"tabindex": "0"} for tag in ("pre", "div", "table")},
    url_schemes={"http", "https", "mailto", "data"},
)


def _mathml(tex: str, options: dict[str, Any]) -> str:
    try:
        return str(convert(tex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # its errors share no base class
        return f"<code>{escape(tex)}</code>"


_PARSER = MarkdownIt("js-default").use(
    dollarmath_plugin,
    renderer=_mathml,
    allow_labels=False,
    # "From $5 to $10" is no formula.
    allow_space=False,
    allow_digits=False,
    double_inline=True,
)


@lru_cache(maxsize=512)
def markdown(text: str) -> Markup:
    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
    return Markup(_CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {})))


@lru_cache(maxsize=2048)
def inline_markdown(text: str) -> Markup:
    return Markup(_CLEANER.clean(_PARSER.renderInline(text)))
