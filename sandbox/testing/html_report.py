"""Writes an HTML report of the failed screenshots. Its images are embedded, so the one file can be shared."""

from __future__ import annotations

import base64
from html import escape
from pathlib import Path
from typing import TypedDict

from sandbox.level.files.atomic_write import save_bytes


class ScreenshotFailure(TypedDict):
    """One failed screenshot, as plain data that can be sent between pytest-xdist processes."""

    test: str
    message: str
    baseline: str
    images: dict[str, str]  # paths, by "expected", "actual" and "difference"


_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
  body {{ font: 15px/1.5 system-ui, sans-serif; color: #27324a; background: #f4f2ec; margin: 0 auto;
         padding: 16px 24px; max-width: 1360px; }}
  section {{ background: white; border-radius: 10px; padding: 4px 20px 16px; margin: 18px 0; }}
  h2 {{ font: 600 16px ui-monospace, monospace; margin-bottom: 4px; }}
  h2, p {{ overflow-wrap: anywhere; }}
  p {{ margin: 4px 0; }}
  small, figcaption {{ color: #66708a; }}
  .pictures {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 18px; }}
  figure {{ margin: 10px 0 0; max-width: 860px; }}
  figcaption {{ display: flex; justify-content: space-between; }}
  img {{ display: block; width: 100%; image-rendering: pixelated; }}
  .wipe {{ position: relative; --at: 50%; }}
  .wipe img + img {{ position: absolute; inset: 0; clip-path: inset(0 0 0 var(--at)); }}
  .wipe::after {{ content: ""; position: absolute; inset: 0 auto 0 var(--at); border-left: 2px solid #e6008c; }}
  input {{ width: 100%; margin: 8px 0 0; accent-color: #e6008c; }}
</style>
<h1>{title}</h1>
{sections}
<script>
  for (const slider of document.querySelectorAll("input")) {{
    slider.oninput = () => slider.previousElementSibling.style.setProperty("--at", slider.value + "%");
  }}
</script>
</html>
"""

_WIPE = """<figure><figcaption><span>◀ Expected</span><span>Actual ▶</span></figcaption>
<div class="wipe">{expected}{actual}</div>
<input type="range" min="0" max="100" step="0.1" value="50" aria-label="Wipe from expected to actual"></figure>"""
_CAPTIONS = {"expected": "Expected", "actual": "Actual", "difference": "Changed pixels in magenta, ringed in yellow"}


def write_report(path: Path, failures: list[ScreenshotFailure]) -> None:
    title = f"{len(failures)} screenshot{'s' if len(failures) > 1 else ''} failed"
    sections = "\n".join(_section_html(failure) for failure in sorted(failures, key=lambda failure: failure["test"]))
    save_bytes(path, _PAGE.format(title=title, sections=sections).encode(errors="replace"))


def _section_html(failure: ScreenshotFailure) -> str:
    images = {kind: _image_html(kind, Path(path)) for kind, path in failure["images"].items()}
    wipe = _WIPE.format(**images) if "difference" in images else ""
    figures = [f"<figure><figcaption>{_CAPTIONS[kind]}</figcaption>{image}</figure>" for kind, image in images.items()]
    return (
        f"<section><h2>{escape(failure['test'])}</h2><p>{escape(failure['message'])}</p>"
        f"<p><small>Baseline: {escape(failure['baseline'])}</small></p>"
        f'<div class="pictures">{"".join(figures)}</div>{wipe}</section>'
    )


def _image_html(kind: str, path: Path) -> str:
    return f'<img alt="{kind}" src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
