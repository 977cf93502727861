"""Random style sheets, and pages that look like applications, for render_web_pages.py."""

import html
import random
import string
from collections.abc import Callable

PROPORTIONAL = (
    "Roboto", "Roboto", "Open Sans", "Lato", "Liberation Sans", "Liberation Sans", "DejaVu Sans",
    "Noto Sans", "Cabin", "Quicksand", "Roboto Condensed", "FreeSans", "Liberation Serif",
    "Noto Serif", "DejaVu Serif", "Comic Neue",
)  # fmt: skip
MONOSPACED = ("DejaVu Sans Mono", "Liberation Mono", "Inconsolata", "Noto Sans Mono", "FreeMono")
CJK_FONTS = {
    "ja": ("Noto Sans CJK JP", "Noto Sans CJK JP", "Noto Serif CJK JP"),
    "zh": ("Noto Sans CJK SC", "Noto Sans CJK SC", "Noto Serif CJK SC", "AR PL UKai CN"),
    "ko": ("Noto Sans CJK KR", "NanumGothic", "NanumMyeongjo"),
}
COMMANDS = (
    "File", "Edit", "View", "Help", "OK", "Cancel", "Save", "Open", "Sign in", "Search", "Home",
    "Settings", "Next", "Back", "Delete", "Share", "Add to cart", "Inbox", "Log out", "No", "Go",
    "Q&A", "Total", "Status", "ID", "Password", "Save as…", "I agree", "Tools", "All", "On",
)  # fmt: skip
ICONS = (  # SVG paths on a grid of 16
    "M2 4h12M2 8h12M2 12h12", "M2 7a5 5 0 1 0 0-.1M11 11l4 4", "M2 8l6-6 6 6M4 7v7h8V7",
    "M2 9l4 4 8-9", "M1 3h14v10H1zM1 3l7 6 7-6", "M4 6l4 4 4-4", "M14 8H2l5-5M2 8l5 5",
    "M5 5a3 3 0 1 0 0-.1M2 15c0-7 12-7 12 0", "M1 3h5l2 2h7v9H1z", "M4 2l9 6-9 6z",
    "M8 1l2 5h5l-4 3 2 6-5-4-5 4 2-6-4-3h5z", "M3 4h10M6 2h4M4 4l1 10h6l1-10",
    "M8 14C-4 6 5-1 8 5c3-6 12 1 0 9", "M3 14V9M6 14V6M10 14V4M13 14V1",
    "M2 2h5v5H2zM9 2h5v5H9zM2 9h5v5H2zM9 9h5v5H9z", "M1 8a7 7 0 1 0 0-.1M8 4v4l3 2",
    "M8 1v9M4 7l4 4 4-4M2 14h12", "M3 7h10v7H3zM5 7c0-7 6-7 6 0", "M2 14l1-4 8-8 3 3-8 8z",
)  # fmt: skip


def style_sheet(chance: random.Random, language: str, size: int) -> str:
    pick, between = chance.choice, chance.randint
    hue, tint, is_dark = between(0, 359), pick((0, 0, 10, 30)), chance.random() < 0.35
    lightness = (
        (between(4, 16), between(18, 25), between(78, 100), between(50, 68), 35, 70)
        if is_dark
        else (pick((100, 100, 97, 94)), between(89, 97), between(0, 25), between(40, 64), 78, 40)
    )
    page, panel, text, faint, rule = (f"hsl({hue} {tint}% {value}%)" for value in lightness[:5])
    link = f"hsl({pick((215, 230, hue))} 80% {lightness[5]}%)"
    cjk = pick(CJK_FONTS.get(language, CJK_FONTS["ja"]))
    body, heading, code = (f'"{pick(f)}","{cjk}"' for f in (PROPORTIONAL, PROPORTIONAL, MONOSPACED))
    radius, padding = pick((0, 3, 6, 14)), pick((0.1, 0.25, 0.5))
    return f"""
    *{{box-sizing:border-box;text-spacing-trim:space-all;text-decoration-color:{link}}}
    html{{overflow:hidden;--tone:{lightness[5]}%}}
    body{{margin:0;background:{page};color:{text};
          font:{size}px/{chance.uniform(1.2, 1.7):.2f} {body}}}
    h1,h2,h3,h4{{font:{pick((400, 700, 700))} {chance.uniform(1.1, 2):.2f}em/1.25 {heading};
                 margin:.4em 0}}
    a{{color:{link};text-decoration-line:{pick(("underline", "underline", "none"))}}}
    small{{color:{faint};font-size:max(10px,.8em)}} sup,sub{{font-size:max(10px,.75em)}}
    pre,code,tt,kbd{{font-family:{code};font-size:max(10px,.92em)}}
    pre{{background:{panel};padding:.5em;margin:.4em 0;white-space:pre-wrap;line-height:1.3}}
    code{{background:{pick((panel, "none"))}}} li{{list-style:none}} li>p{{display:inline}}
    table{{border-collapse:collapse}} th{{background:{panel}}}
    td,th{{{pick(("border", "border", "border-bottom"))}:1px solid {rule};padding:{padding}em .4em}}
    tr:nth-child(odd){{background:{pick((panel, "none"))}}}
    article{{padding:0 {between(8, 60)}px;text-align:{pick(("start", "start", "justify"))}}}
    svg{{fill:none;stroke:currentColor;stroke-width:{pick((1, 1.5, 2))};flex:none}}
    .row{{display:flex;gap:{chance.uniform(0.6, 1.6):.1f}em;align-items:center;white-space:nowrap;
          padding:{padding}em .6em;overflow:hidden}}
    .panel,.cover{{background:{panel}}} .cover{{position:fixed;box-shadow:0 2px 8px #0006}}
    .card,.field,.button,kbd,.cover{{border:1px solid {rule};border-radius:{radius}px}}
    .card{{padding:.6em;margin:.4em;overflow:hidden}} kbd{{padding:.1em .4em}}
    .field,.button{{padding:{padding + 0.1}em .7em;white-space:nowrap;overflow:hidden;flex:none}}
    .accent,.badge{{background:hsl({hue} 70% 40%);color:#fff}}
    .badge{{border-radius:1em;min-width:1.6em;padding:0 .4em;text-align:center;flex:none;
            font:bold max(10px,.8em)/1.6 {body}}}
    """


class Application:
    """Writes the HTML of one made-up screen, with prose from a document."""

    def __init__(self, chance: random.Random, language: str, prose: list[str]) -> None:
        self.chance, self.language, self.prose = chance, language, prose
        self.pick, self.between = chance.choice, chance.randint

    def several(self, make: Callable[[], str], least: int, most: int) -> str:
        return "".join(make() for _ in range(self.between(least, most)))

    def phrase(self, most: int) -> str:
        text, count = self.pick(self.prose), self.between(1, most)
        if self.language in ("ja", "zh"):
            return html.escape(text[: 2 * count + 1])
        start = self.between(0, max(0, len(words := text.split()) - count))
        return html.escape(" ".join(words[start : start + count]))

    def label(self) -> str:
        if self.language == "en" and self.chance.random() < 0.6:
            return html.escape(self.pick(COMMANDS))
        text = html.unescape(self.phrase(2))
        return html.escape(text.upper() if self.chance.random() < 0.1 else text.capitalize())

    def letters(self, least: int, most: int, alphabet: str = "aaeeiou" + "bcdfghjklmnprsty") -> str:
        return "".join(self.chance.choices(alphabet, k=self.between(least, most)))

    def number(self) -> str:
        n, value = self.between, self.chance.uniform(0, 10 ** self.between(1, 5))
        return self.pick((
            f"{n(0, 9)}", f"{n(0, 9)}", f"{n(10, 999)}", f"{value:,.2f}", f"${value:,.0f}",
            f"-{value:.1f}", f"{n(0, 100)}%", f"{n(0, 23)}:{n(0, 59):02}", f"{value:.2f} €",
            f"{n(1990, 2030)}-{n(1, 12):02}-{n(1, 28):02}", f"{n(1, 999)} MB",
        ))  # fmt: skip

    def identifier(self) -> str:
        name, n = self.letters, self.between
        return self.pick((
            f"{name(3, 8)}.{name(3, 9)}@{name(4, 9)}.com", name(7, 40, "0123456789abcdef"),
            f"https://{name(4, 9)}.org/{name(3, 9)}?id={n(1, 9999)}", f"/{name(3, 5)}/{name(3, 9)}",
            f"{name(2, 3)}_{name(16, 44, string.ascii_letters + string.digits)}",
            f"10.{n(0, 255)}.{n(0, 255)}.{n(1, 254)}", f"+1 ({n(200, 999)}) 555-{n(0, 9999):04}",
        ))  # fmt: skip

    def icon(self) -> str:
        size = f"{self.pick((1, 1.2, 1.5))}em"
        path = f'<path d="{self.pick(ICONS)}"/>'
        return f'<svg viewBox="0 0 16 16" style="width:{size};height:{size}">{path}</svg>'

    def badge(self) -> str:
        text = self.pick((self.between(0, 9), self.between(1, 99), self.pick("ABCDEHIJKLMOSTX")))
        return f"<div class=badge>{text}</div>"

    def button(self) -> str:
        return f'<div class="button {self.pick(("accent", "panel", ""))}">{self.label()}</div>'

    def keys(self) -> str:
        key = self.pick(string.ascii_uppercase + string.digits)
        return self.pick((f"<small>Ctrl+{key}</small>", f"<kbd>Alt</kbd> <kbd>{key}</kbd>"))

    def item(self) -> str:
        return f"<div>{self.label()}</div>"

    def link(self) -> str:
        return f"<a>{self.phrase(3)}</a>"

    def toolbar(self) -> str:
        parts = (self.icon, self.icon, self.item, self.item, self.item, self.button, self.badge)
        content = self.several(lambda: self.pick(parts)(), 4, 16)
        return f'<div class="row {self.pick(("panel", "accent", ""))}">{content}</div>'

    def menu_entry(self) -> str:
        end = self.pick((self.badge, self.keys, str, str))()
        return f"<div class=row>{self.icon()}<div style=flex:1>{self.label()}</div>{end}</div>"

    def popup(self) -> str:
        place = f"left:{self.between(5, 55)}%;top:{self.between(5, 50)}%"
        return f"<div class=cover style={place}>{self.several(self.menu_entry, 3, 8)}</div>"

    def cards(self, make: Callable[[], str], ems: int) -> str:
        cards = self.several(lambda: f"<div class=card>{make()}</div>", 4, 20)
        columns = f"repeat(auto-fill,minmax({ems}em,1fr))"
        return f'<div style="display:grid;grid-template-columns:{columns}">{cards}</div>'

    def chart(self) -> str:
        def bar() -> str:
            block = f'<div class=accent style="height:{self.between(4, 80)}px"></div>'
            return f"<div style=flex:1>{block}<small>{self.between(0, 31)}</small></div>"

        line = " ".join(f"{x},{self.between(2, 38)}" for x in range(0, 200, self.between(4, 20)))
        return self.pick((
            f'<div class=row style="align-items:end">{self.several(bar, 4, 8)}</div>',
            f'<svg viewBox="0 0 200 40"><polyline points="{line}"/></svg>', "",
        ))  # fmt: skip

    def dashboard(self) -> str:
        def tile() -> str:
            return f"<small>{self.phrase(3)}</small><h1>{self.number()}</h1>{self.chart()}"

        return self.cards(tile, self.between(11, 20))

    def form(self) -> str:
        def field() -> str:
            value = self.pick(
                (self.identifier(), self.number(), self.label(), "••••••••", "&nbsp;")
            )
            value = self.pick((value, value, f"<small>{self.phrase(4)}</small>"))
            box = f"<input type={self.pick(('checkbox', 'radio'))} {self.pick(('checked', ''))}>"
            return f"<div>{self.label()}:</div><div class=field>{value}</div>" + self.pick((
                f"<div class=row>{box}{self.item()}{self.link()}</div>",
                f"<small>{self.phrase(14)}</small>",
                f"<div class=row>{self.several(self.button, 1, 3)}</div>", "",
            ))  # fmt: skip

        return self.cards(lambda: self.several(field, 1, 3), self.between(18, 30))

    def spreadsheet(self) -> str:
        kinds = (self.number, self.number, self.number, self.label, self.identifier, self.link)
        columns = self.chance.choices(kinds, k=self.between(4, 14))
        filled, align = self.pick((0.3, 0.8, 1, 1)), self.pick(("left", "right", "center"))
        rows = ["<th>" + "".join(f"<th>{chr(65 + i)}" for i in range(len(columns)))]
        for number in range(1, self.between(8, 40)):
            cells = (make() if self.chance.random() < filled else "" for make in columns)
            rows.append(f"<th>{number}<td>" + "<td>".join(cells))
        style = f"width:100%;white-space:nowrap;text-align:{align}"
        return f"<table style={style}><tr>{'<tr>'.join(rows)}</table>"

    def chat(self) -> str:
        def message() -> str:
            side, colour = self.pick((("row", "panel"), ("row-reverse", "accent")))
            text = self.pick((self.phrase(20), self.phrase(8), self.phrase(2), self.identifier()))
            return (
                f"<div class=row style=flex-direction:{side};white-space:normal>{self.badge()}"
                f'<div class="card {colour}" style=max-width:70%>{text}</div>'
                f"<small>{self.between(0, 23)}:{self.between(0, 59):02}</small></div>"
            )

        return self.several(message, 4, 16)

    def editor(self) -> str:
        def token() -> str:
            name = self.letters(1, 8)
            text = self.pick((
                f"{name}({self.letters(1, 1)}, {self.between(0, 99)});", f"self.{name} =", name,
                f'"{self.phrase(3)}"', f"--{name}", f"{name}[i]", self.identifier(), self.number(),
                self.pick(("if", "for i in", "return", "const", "{", "}", "==", "|", "$", "def")),
            ))  # fmt: skip
            colour = f"hsl({self.between(0, 5) * 60} 65% var(--tone))"
            return self.pick((f"{text} ", f'<span style="color:{colour}">{text}</span> '))

        first, is_terminal = self.pick((1, 1, 87, 240)), self.chance.random() < 0.5
        prompt = f"<b>{self.letters(3, 6)}@{self.letters(3, 6)}</b>:~$ "
        lines = (
            (self.pick((prompt, "", "")) if is_terminal else f"<small>{number:3}</small>  ")
            + ("" if is_terminal else "    " * self.between(0, 3))
            + self.several(token, 0, 6)
            for number in range(first, first + self.between(10, 50))
        )
        theme = "background:#111;color:#ddd;--tone:65%" if is_terminal else ""
        return f'<pre style="{theme}">{"\n".join(lines)}</pre>'

    def results(self) -> str:
        def result() -> str:
            return (
                f"<h3><a>{self.phrase(6)}</a></h3><small>{self.identifier()} · {self.number()}"
                f"</small><div>{self.phrase(30)} <b>{self.phrase(2)}</b> {self.link()}</div>"
            )

        return self.cards(result, self.between(16, 50))

    def vertical(self) -> str:
        paragraphs = self.several(lambda: f"<p>{self.phrase(60)}</p>", 8, 30)
        style = "writing-mode:vertical-rl;height:85vh;width:100%;padding:1em;line-height:1.7"
        return f"<div style={style};overflow:hidden><h2>{self.phrase(5)}</h2>{paragraphs}</div>"

    def screen(self, is_phone: bool, content: str | None = None) -> str:
        """Bars and menus around the content, which is made up if none is given."""
        kinds = [self.dashboard, self.form, self.spreadsheet, self.chat, self.editor, self.results]
        kinds += [self.editor, self.spreadsheet]
        if content is None:
            is_vertical = self.chance.random() < {"ja": 0.4, "zh": 0.15}.get(self.language, 0)
            content = self.vertical() if is_vertical else self.pick(kinds)()
            content += self.pick((*kinds, str, str))()
        menu = ""
        if not is_phone and self.chance.random() < 0.5:
            menu = f"<div class=panel>{self.several(self.menu_entry, 5, 22)}</div>"
        return (
            f"{self.several(self.toolbar, 0, 2)}<div style=display:flex>{menu}"
            f"<div style=flex:1;min-width:0>{content}</div></div>"
            f"{self.popup() if self.chance.random() < 0.15 else ''}"
        )
