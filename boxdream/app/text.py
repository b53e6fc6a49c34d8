"""Drawing text: fonts for any script, wrapping, and a backing that keeps it readable."""

import sys
from functools import cache, lru_cache

import pygame

from boxdream.errors import printable

WHITE, GOLD, RED, GREY = (255, 255, 255), (255, 220, 120), (255, 140, 130), (200, 205, 215)
MAX_CHARACTERS = 1200
# pygame's own font covers European scripts. For the rest, the first of these that the system has and that fits.
_SYSTEM_FONTS = (
    *("notosanscjksc", "notosanscjkjp", "pingfangsc", "hiraginosansgb", "microsoftyahei", "yugothic", "malgungothic"),
    *("wenquanyimicrohei", "wenquanyizenhei", "sourcehansanssc", "droidsansfallback", "arialunicodems", "dejavusans"),
)

Color = tuple[int, int, int]


@lru_cache(64)
def _font(name: str | None, height: int) -> pygame.Font | None:
    pygame.font.init()
    if name is None:
        return pygame.Font(None, round(height * 1.35))
    path = pygame.font.match_font(name)
    return pygame.Font(path, height) if path else None


@cache
def _has(name: str | None, character: str) -> bool:
    """A font draws whatever it lacks as it draws a code point that no font has."""
    font = _font(name, 16)
    if not font or character.isspace() or not character.isprintable():
        return bool(font)
    drawn, missing = (
        pygame.image.tobytes(font.render(f"{c} ", True, WHITE), "RGBA") for c in (character, "\U0010fffd")
    )
    return drawn != missing


@cache
def _report_missing_font() -> None:
    print("Some text needs a font that this system lacks. For Chinese, install Noto Sans CJK.", file=sys.stderr)


def font_for(text: str, height: int) -> pygame.Font:
    needed, best, most = set(text) - set("\n"), None, -1
    for name in (None, *_SYSTEM_FONTS):
        if (count := sum(_has(name, character) for character in needed)) > most:
            best, most = name, count
        if most == len(needed):
            break
    else:
        _report_missing_font()
    font = _font(best, height)
    assert font is not None
    return font


@lru_cache(128)
def label(text: str, height: int, width: int, color: Color = WHITE) -> pygame.Surface:
    """`text`, wrapped to `width` pixels, on a dark backing."""
    text, margin = printable(text[:MAX_CHARACTERS]).replace("\t", "  ").replace("\ufffd", "?"), max(height // 4, 1)
    font, limit = font_for(text, height), max(width - 4 * margin, height)
    letters = font.render(text, True, color, None, limit)
    letters = letters.subsurface(0, 0, letters.get_bounding_rect().right, letters.get_height())
    backing = pygame.Surface((letters.get_width() + 4 * margin, letters.get_height() + 2 * margin), pygame.SRCALPHA)
    pygame.draw.rect(backing, (10, 12, 20, 165), backing.get_rect(), border_radius=margin)
    backing.blit(letters, (2 * margin, margin))
    return backing
