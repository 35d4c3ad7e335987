"""What counts as layout in each family of languages. These rules are part of the stored format."""

_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:"""|\Z)'
_BACKTICK = r"`(?:[^`\\]|\\[\s\S])*+`"
_SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_JS_REGEX = r"(?:(?<=[(=,:])|(?<=[(=,:] ))/(?![/*])(?:[^/\\\n]|\\.)++/"
_RAW = r'\br#+"[\s\S]*?(?:"#+|\Z)|\bR"\w{0,16}\([\s\S]*?(?:\)\w{0,16}"|\Z)'
_CODE = r"\w+|\+\+|--|&&|\|\||\*\*|//|\S"
_WORDS = r"\S+"


class Language:
    """`strings` and `comments` match literals; `atoms` cuts up the text between them."""

    def __init__(
        self,
        strings: str,
        comments: str,
        atoms: str,
        either_quote: bool = False,
        line_breaks: bool = False,
        indentation: bool = False,
    ) -> None:
        self.literals = f"(?P<comment>{comments or '(?!)'})|{strings or '(?!)'}"
        self.atoms = atoms
        self.is_code = atoms == _CODE  # brackets nest, and a comma before a closer is optional
        self.either_quote = either_quote  # single and double quotes mean the same
        self.line_breaks = line_breaks or indentation  # a line break ends a statement
        self.indentation = indentation  # indentation marks blocks


PYTHON = Language(
    "|".join((_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE)),
    r"#[^\n]*",
    _CODE,
    either_quote=True,
    indentation=True,
)
SCRIPT = Language("|".join((_DOUBLE, _SINGLE, _BACKTICK, _JS_REGEX)), _SLASHES, _CODE, True)
BRACES = Language("|".join((_RAW, _TRIPLE, _DOUBLE, _CHARACTER, r"`[^`]*+`")), _SLASHES, _CODE)
QUOTED = Language(f"{_DOUBLE}|{_SINGLE}", _SLASHES, _CODE)
HASHED = Language(f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}", r"#[^\n]*", _CODE, line_breaks=True)
OUTLINE = Language(f"{_DOUBLE}|{_SINGLE}", "", _WORDS, indentation=True)
PROSE = Language("", "", _WORDS)
# For shell and anything unknown, only the width of a gap is layout.
CAUTIOUS = Language(f"{_DOUBLE}|{_SINGLE}", "", _WORDS, line_breaks=True)

_LANGUAGES = (
    (PYTHON, "py pyi pyw pyx bzl star"),
    (SCRIPT, "js jsx mjs cjs ts tsx mts cts"),
    (BRACES, "c h cc cpp cxx hh hpp m mm cs java kt kts scala go rs swift zig proto json jsonc"),
    (QUOTED, "php dart groovy gradle"),
    (HASHED, "rb toml r jl ex exs tf"),
    (OUTLINE, "yaml yml mk makefile hs elm nim fs coffee sass pug"),
    (PROSE, "md markdown rst adoc tex"),
)


def language_of(path: str) -> Language:
    """The family that a file's extension suggests."""
    extension = path.rpartition("/")[2].rpartition(".")[2].lower()
    for language, extensions in _LANGUAGES:
        if extension in extensions.split():
            return language
    return CAUTIOUS
