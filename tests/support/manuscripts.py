"""Small files of each kind that a story comes in."""

import zipfile

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc" xmlns:x="x"'
OPEN_DOCUMENT = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "text", "style", "fo", "draw", "x"))


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def make_epub(path, bodies, *, labels=(), targets=(), prolog="", extra=None):
    names = [f"text/part {index}.xhtml" for index in range(len(bodies))]
    links = [name.replace(" ", "%20") for name in names]
    items = "".join(
        f'<item id="i{i}" href="{link}" media-type="application/xhtml+xml"/>' for i, link in enumerate(links)
    )
    spine = "".join(f'<itemref idref="i{index}"/>' for index in range(len(names)))
    points = "".join(
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{link}"/></navPoint>'
        for label, link in zip(labels, [links[0] + each for each in targets] or links, strict=False)
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f'{prolog}<package xmlns:dc="dc"><metadata>'
        f"<dc:title>Salt{'&x;' if prolog else ''}</dc:title>"
        f"<dc:creator>Ann Other</dc:creator></metadata><manifest>{items}"
        '<item id="c" href="s.css" media-type="text/css"/>'
        f'<item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest>'
        f"<spine>{spine}</spine></package>",
        "OPS/s.css": "p { margin: 0 } .slant { font-style: italic }",
        "OPS/toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
    }
    for name, body in reversed(list(zip(names, bodies, strict=True))):
        files[f"OPS/{name}"] = (
            f'<?xml version="1.0"?>{prolog}<html><head><title/></head><body>{body}</body></html>'
        )
    return zipped(path, files | (extra or {}))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(inner, properties="", style=""):
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{inner if inner.startswith('<') else run(inner)}</w:p>"


def make_docx(path, *paragraphs, **parts):
    """Each of `parts` is the inside of a part of that kind, such as footnotes."""
    names = ("heading 1", "heading 2", "Title", "Subtitle", "toc 1", "Verse", "Speaker")
    parts["styles"] = parts.get("styles", "") + "".join(
        f'<w:style w:styleId="{name}"><w:name w:val="{name}"/></w:style>' for name in names
    )
    listed = "".join(f'<Relationship Type="r/{kind}" Target="{kind}.xml"/>' for kind in parts)
    files = {
        "_rels/.rels": '<R><Relationship Type="r/officeDocument" Target="word/document.xml"/></R>',
        "word/_rels/document.xml.rels": f"<R>{listed}</R>",
        "word/document.xml": f"<w:document {WORD}><w:body>{''.join(paragraphs)}</w:body></w:document>",
    }
    files |= {f"word/{kind}.xml": f"<w:{kind} {WORD}>{inner}</w:{kind}>" for kind, inner in parts.items()}
    return zipped(path, files)


def make_odt(path, body, styles=""):
    content = (
        f"<office:styles>{styles}</office:styles><office:body><office:text>{body}</office:text></office:body>"
    )
    return zipped(path, {"content.xml": f"<office:document {OPEN_DOCUMENT}>{content}</office:document>"})
