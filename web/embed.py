"""Writes the C++ that puts a folder's files into the program: embed.py OUTPUT [FOLDER]."""

import gzip
import sys
from pathlib import Path

# Octal escapes have at most three digits, so the character after one cannot join it.
ESCAPES = [
    chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
    for byte in range(256)
]
LINE_BYTES = 4096

TEMPLATE = """\
#include <array>

#include "frontends/rest/console/embedded_files.h"

namespace foxtail::frontends::rest::console {{

std::span<const EmbeddedFile> EmbeddedFiles() {{
  static constexpr std::array<EmbeddedFile, {count}> kFiles = {{{{
{entries}
  }}}};
  return kFiles;
}}

}}  // namespace foxtail::frontends::rest::console
"""


def string_view(content: bytes) -> str:
    lines = (content[at : at + LINE_BYTES] for at in range(0, len(content), LINE_BYTES))
    text = '"\n"'.join("".join(ESCAPES[byte] for byte in line) for line in lines)
    return f'{{"{text}", {len(content)}}}'


def entry(file: Path, folder: Path) -> str:
    content = file.read_bytes()
    gzipped = gzip.compress(content, mtime=0)
    if len(gzipped) > 0.9 * len(content):
        gzipped = b""
    name = file.relative_to(folder).as_posix().encode()
    return "{" + ", ".join(map(string_view, (name, content, gzipped))) + "},"


def main() -> None:
    output, *folders = map(Path, sys.argv[1:])
    entries = [
        entry(file, folder)
        for folder in folders
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    ]
    source = TEMPLATE.format(count=len(entries), entries="\n".join(entries))
    # Left alone, it spares the build a compile and a link.
    if not output.exists() or output.read_text() != source:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(source)


if __name__ == "__main__":
    main()
