"""Write the tables of docs/config.md from the keys and comments in text_det2/config/keys.py."""

import re
from pathlib import Path

from text_det2.config import keys

PAGE = Path(__file__).parents[1] / "docs" / "config.md"
_KEY = re.compile(r'((?:^ +# .*\n)*)^ +"([A-Z_0-9.]+)": _key\(.*?(?:  # (.*))?$', re.MULTILINE)
# A table follows a comment that lists the beginnings of its keys.
_TABLE = re.compile(r"(<!-- keys: (.*) -->\n)(?:\n?\|.*\n)*")


def updated(page: str) -> str:
    """The page with each key in the first table that asks for it."""
    source = Path(keys.__file__).read_text("utf-8")
    meanings = {
        key: beside or " ".join(line.strip(" #") for line in above.splitlines())
        for above, key, beside in _KEY.findall(source)
    }
    left = dict(keys.KEYS)

    def table(match: re.Match[str]) -> str:
        chosen = [key for key in left if key.startswith(tuple(match[2].split()))]
        rows = [f"| `{key}` | `{left.pop(key)[0]!r}` | {meanings[key]} |\n" for key in chosen]
        return "".join([match[1], "\n| Key | Default | Meaning |\n|---|---|---|\n", *rows])

    page = _TABLE.sub(table, page)
    if left or not all(meanings.values()):
        raise ValueError(
            f"No table or comment for {[*left, *(k for k in meanings if not meanings[k])]}"
        )
    return page


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
