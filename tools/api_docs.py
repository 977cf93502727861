"""Write docs/api.md from the signatures and docstrings of the public names."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import text_det2
from text_det2 import modeling

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
_INTRODUCTION = """# API reference

`tools/api_docs.py` writes this page from the source. [Detecting](detecting.md),
[Reading](reading.md) and [Training](training.md#in-your-own-detectron2-code) have examples.
Configs, training, augmentations and networks need the [full environment](training.md#set-up).
A class marked *configurable* also takes a config as its first argument.
"""
PUBLIC = {
    "text_det2": sorted(set(text_det2.__all__) - {"model_zoo"}),
    "text_det2.reading.result": None,  # None: every public class that it defines
    "text_det2.model_zoo": ["get", "get_config", "get_config_file", "get_checkpoint_url"],
    "text_det2.data.augmentation": ["RandomView", "RandomColours"],
    "text_det2.modeling": sorted(n for n, x in vars(modeling).items() if callable(x) and x.__doc__),
    "text_det2.families": ["Family"],
    "text_det2.modeling.stages": ["Stages"],
    "text_det2.modeling.turns": ["TakesTurns"],
}
_SECTION = re.compile(r"^(Args|Returns|Raises):\n((?:    .*\n?)+)", re.MULTILINE)
_WIDTH = 100


def _prose(node: ast.ClassDef | ast.FunctionDef) -> str:
    """The docstring, with its sections as Markdown."""

    def section(match: re.Match[str]) -> str:
        items = [" ".join(item.split()) for item in re.split(r"\n(?=    \S)", match[2])]
        if match[1] == "Returns":
            return f"Returns: {' '.join(items)}\n"
        rows = (re.sub(r"^([\w, ]+):", r"- `\1`:", item) for item in items)
        return f"{match[1]}:\n\n" + "\n".join(rows) + "\n"

    return _SECTION.sub(section, ast.get_docstring(node) or "").strip()


def _call(name: str, parameters: list[str], returns: str = "") -> str:
    line = f"{name}({', '.join(parameters)}){returns}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parameters), f"){returns}"])


def _signature(name: str, function: ast.FunctionDef) -> str:
    # A comma at the top level ends a parameter.
    text, parameters = ast.unparse(function.args), [""]
    for piece in filter(None, text.split(", ")):
        last = parameters[-1]
        is_open = sum(map(last.count, "([{")) > sum(map(last.count, ")]}"))
        parameters[-1:] = [f"{last}, {piece}"] if is_open else [last, piece]
    parameters = [p.replace("=", " = ", 1) for p in parameters if p not in ("", "self", "cls")]
    has_result = function.returns and function.name != "__init__"
    return _call(name, parameters, f" -> {ast.unparse(function.returns)}" if has_result else "")


def _entry(name: str, value: Any) -> Iterator[str]:
    lines = textwrap.dedent(inspect.getsource(value)).splitlines()
    (node,) = ast.parse("\n".join(lines)).body
    assert isinstance(node, ast.ClassDef | ast.FunctionDef)
    yield f"### `{name}`"
    if isinstance(node, ast.FunctionDef):
        yield from (f"```\n{_signature(name, node)}\n```", _prose(node))
        return
    methods = {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)}
    fields = [item for item in node.body if isinstance(item, ast.AnnAssign)]
    if bases := [f"`{base.__name__}`" for base in value.__bases__ if base is not object]:
        yield f"Extends {' and '.join(bases)}."
    if init := methods.get("__init__"):
        yield f"```\n{_signature(name, init)}\n```"
    elif fields:  # as written, with their comments
        rows = [row.replace("_: KW_ONLY", "*") for f in fields for row in _span(lines, f)]
        yield "\n".join(["```", f"class {name}:", *rows, "```"])
    yield "*Configurable.*" if "from_config" in methods else ""
    yield _prose(node)
    if init:
        yield _prose(init)
    if hasattr(value, "forward") and not name.endswith("Stages"):
        return  # a network's other methods serve its family
    for method in methods.values():
        if method.name == "__call__" or not method.name.startswith("_"):
            is_field = any("property" in ast.unparse(mark) for mark in method.decorator_list)
            if not (prose := _prose(method)) and not is_field:
                continue
            title = f"{name}.{method.name}"
            if is_field and method.returns:
                yield f"```\n{title}: {ast.unparse(method.returns)}\n```"
            else:
                yield f"```\n{_signature(title, method)}\n```"
            yield prose


def _span(lines: list[str], node: ast.stmt) -> list[str]:
    return lines[node.lineno - 1 : node.end_lineno]


def page() -> str:
    parts = [_INTRODUCTION.strip()]
    for module_name, names in PUBLIC.items():
        module = import_module(module_name)
        classes = inspect.getmembers(module, inspect.isclass)
        parts.append(f"## `{module_name}`")
        for name in names or [n for n, c in classes if c.__module__ == module_name]:
            parts += filter(None, _entry(name, getattr(module, name)))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
