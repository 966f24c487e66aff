"""Writes docs/codes.md from formats/codes/*.toml. Run `python -m docs.generate_codes`."""

from pathlib import Path

from rigc.reports.output.explanations import codes_page

if __name__ == "__main__":
    Path(__file__).with_name("codes.md").write_bytes(codes_page().encode())
