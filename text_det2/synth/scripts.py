"""Made-up words that look like those of each script."""

from dataclasses import dataclass
from string import ascii_letters, ascii_uppercase, digits

from .chance import Rng, pick


def _characters(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def _encodable(characters: str, encoding: str, last_lead: int) -> str:
    """The characters in common use, which national encodings list first."""
    return "".join(
        c for c in characters if 0 < (c.encode(encoding, "ignore") or b"\0")[0] <= last_lead
    )


_HAN = _encodable(_characters(0x4E00, 0x9FA5), "gb2312", 0xD7)
_KANJI = _encodable(_characters(0x4E00, 0x9FA5), "euc_jp", 0xCF)
_HANGUL = _encodable(_characters(0xAC00, 0xD7A3), "cp949", 0xC8)[::5]
_KANA = _characters(0x3042, 0x3093) + _characters(0x30A2, 0x30F3) + "ー" * 5
_CLAUSE_ENDS = "，。、"
_NUMBER_PATTERNS = (
    *("#", "##", "###", "####", "#####", "#.##", "##.##", "#,###.##", "$#.##", "##%", "(###)"),
    *("##:##", "##/##/####", "####-##-##", "###-####", "#########", "No.##", "A##", "#x", "#kg"),
)
_COMPOUNDS = (
    *("www.{}.com", "{}'s", "({})", "{}-{}", "{}@{}.org", '"{}"'),
    *("{}({})", "{}/{}", "{}_{}", "{}={}", "[{}]"),
)
_CODES = (
    *("https://{}.org/{}/{}", "www.{}.com/{}", "/{}/{}/{}", "{}.{}@{}.com", "--{}-{}", "{}_{}_{}"),
    *("{}-#.#.##.{}", "{}.{}({})", "{}{}{}", "{}{}", "{}-{}-{}", "##{}##-#####-{}"),
)


@dataclass(frozen=True)
class Script:
    name: str
    share: float
    letters: str  # a letter is listed more often if it is more common
    vowels: str = ""  # these tend to alternate with the others
    longest: int = 13
    has_spaces: bool = True
    needs_shaping: bool = False

    @property
    def sample(self) -> str:
        """A font that has these is taken to be for this script."""
        return self.letters[:: len(self.letters) // 3] + self.vowels[:1]


LATIN = Script("Latin", 0.68, "ttttnnnnssssrrrhhhllldddccmmffppggwybbvkxjqz", "eeeeaaaoooiiiuy", 16)
SCRIPTS = (
    LATIN,
    Script("Cyrillic", 0.04, "ннттссррввллккммддппгзбчйхжшцщф", "оооееааииуяыю"),
    Script("Greek", 0.02, "ττννσσρρπκμλδγχθφβξζψ", "ααοοεειιηυωάέό"),
    Script("Chinese", 0.11, _HAN, longest=22, has_spaces=False),
    Script("Japanese", 0.04, _KANA * 25 + _KANJI, longest=22, has_spaces=False),
    Script("Korean", 0.04, _HANGUL, longest=7),
    Script("Arabic", 0.04, "اااللليييممووننهربتكعفسدقحجشصخزطثضغذ", longest=9, needs_shaping=True),
    Script("Devanagari", 0.03, "ककररननससततममहलपयवदबजगचशथभ", "ाािीेोुं", 9, needs_shaping=True),
)
UNSPACED = tuple(script for script in SCRIPTS if not script.has_spaces)


def _letters(rng: Rng, script: Script) -> str:
    word, after_consonant = "", rng.random() < 0.5 and not script.needs_shaping
    for _ in range(1 + int(script.longest * rng.beta(1.15, 2.8))):
        # A Devanagari vowel sign is only ever written on a consonant.
        chance = 0.75 if after_consonant else 0.0 if script.needs_shaping else 0.12
        after_consonant = not script.vowels or rng.random() >= chance
        word += pick(rng, script.letters if after_consonant else script.vowels)
    return word


def with_digits(rng: Rng, pattern: str) -> str:
    return "".join(str(rng.integers(10)) if c == "#" else c for c in pattern)


def number(rng: Rng) -> str:
    """A count, price, date, time or code."""
    return with_digits(rng, pick(rng, _NUMBER_PATTERNS))


def character(rng: Rng, script: Script) -> str:
    """A digit or a letter that stands alone."""
    if script is not LATIN:
        return pick(rng, script.letters)
    return pick(rng, pick(rng, (digits, digits, ascii_uppercase, ascii_letters + "Il1O0")))


def short_word(rng: Rng, script: Script) -> str:
    """One character or two. Only the spaces around them tell them from a part of a word."""
    return "".join(character(rng, script) for _ in range(pick(rng, (1, 1, 2))))


def long_word(rng: Rng, script: Script) -> str:
    """An address or a compound or, where the script has no spaces, a line of clauses."""
    if not script.has_spaces:
        line = [pick(rng, script.letters) for _ in range(rng.integers(8, 40))]
        for place in rng.integers(3, len(line), size=pick(rng, (0, 0, 1, 2))):
            line[place] = pick(rng, _CLAUSE_ENDS)
        return "".join(line) + pick(rng, (*_CLAUSE_ENDS, "", ""))
    pattern = "{}{}"
    if script is LATIN:
        codes = [pick(rng, _CODES) for _ in range(pick(rng, (1, 1, 2)))]
        pattern = with_digits(rng, pick(rng, "/-_.=").join(codes))
    return pattern.format(*(_letters(rng, script) for _ in range(pattern.count("{}"))))


def word(rng: Rng, script: Script, capitals: bool, punctuation: float = 0.03) -> str:
    """A word or, where the script has no spaces, a run of characters."""
    if script is LATIN and rng.random() < 0.1:
        return number(rng)
    text = _letters(rng, script)
    if script is LATIN and rng.random() < 0.06:
        text = pick(rng, _COMPOUNDS).format(text, _letters(rng, script))
    if rng.random() < punctuation and not script.needs_shaping:
        text += pick(rng, ",,..:;!?" if script.has_spaces else _CLAUSE_ENDS)
    return text.upper() if capitals else text.capitalize() if rng.random() < 0.3 else text
