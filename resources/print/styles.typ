// The book's type. Every line of running text is exactly one leading tall, whatever its font.

#let design = json(bytes(sys.inputs.design))
#let data = json(bytes(sys.inputs.data))
#let size = design.size * 1pt
#let leading = design.leading * 1pt
#let block-width = design.measure * 1pt
#let grey = luma(25%)
#let draft-red = rgb("#b3261e")

#let subtags = design.language.split("-")
#let language = if design.language == "" { "und" } else { subtags.first() }
#let region = subtags.slice(1).find(subtag => subtag.len() == 2)

// For each script, book faces of Linux, Windows and macOS. Past these, Typst tries every installed font.
#let japanese = ("Noto Serif CJK JP", "Yu Mincho", "Hiragino Mincho ProN", "MS Mincho", "Yu Gothic")
#let simplified = ("Noto Serif CJK SC", "SimSun", "Songti SC")
#let traditional = ("Noto Serif CJK TC", "PMingLiU", "Songti TC", "Microsoft JhengHei")
#let korean = ("Noto Serif CJK KR", "Batang", "AppleMyungjo", "Malgun Gothic")
#let east-asian = {
  if language == "ja" { japanese }
  if language == "ko" { korean }
  if "Hant" in subtags or region in ("TW", "HK") { traditional }
  simplified + japanese + korean + ("Droid Sans Fallback",)
}
#let families = (
  // Chinese and Japanese have their own widths for the quotes and dashes that they share with Latin.
  if language in ("ja", "zh") { (name: "Gentium Book Plus", covers: "latin-in-cjk") } else { "Gentium Book Plus" },
  "Noto Naskh Arabic", "Noto Serif Hebrew", "Times New Roman",
  "Noto Serif Devanagari", "Nirmala UI", "Noto Serif Thai", "Leelawadee UI",
  ..east-asian,
  "Gentium Book Plus", "DejaVu Serif", "DejaVu Sans",
)

#let book-type(body) = {
  set text(
    font: families,
    size: size,
    lang: language,
    region: region,
    dir: if design.direction == "rtl" { rtl } else { ltr },
    top-edge: 0.72 * leading,
    bottom-edge: -0.28 * leading,
    hyphenate: false,
    costs: (widow: 0%, orphan: 0%), // the pages come already broken
  )
  set par(leading: 0pt, spacing: 0pt, linebreaks: "optimized")
  set block(spacing: 0pt)
  set heading(bookmarked: false)
  show heading: it => block(width: 100%, spacing: 0pt, sticky: false, it.body)
  design.substitutes.fold(body, (inner, (symbol, name)) => {
    show symbol: name
    inner
  })
}

#let spaced(line-height, body) = text(top-edge: 0.72 * line-height, bottom-edge: -0.28 * line-height, body)

#let raised(body) = text(
  size: 0.68em, baseline: -0.5em, top-edge: 0pt, bottom-edge: 0pt, style: "normal", weight: "regular", body,
)

// Scripts without spaces have their own rules for where a line may break.
#let unspaced = "\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Thai}\\p{Lao}\\p{Khmer}\\p{Myanmar}\\p{Tibetan}"
#let word-of(letters) = {
  let at-least = "{" + str(letters) + ",}"
  regex("[^\\s\\p{Pd}" + unspaced + "]" + at-least + "|\\p{Pd}" + at-least)
}

// A word that is wider than a line may break anywhere. Only the longest need measuring: a letter is an em at most.
#let breakable(words, width) = {
  let long-word = word-of(calc.max(1, int(width / size)))
  let broken(word) = if measure(word.text).width > width { word.text.clusters().join("\u{200b}") } else { word.text }
  if long-word in words { context words.replace(long-word, broken) } else [#words]
}

// No line may begin with the dash that follows a word.
#let word-and-dash = regex("[\\p{Latin}\\p{P}--—]{0,19}\\p{Latin}—{1,3}[”’,.?!]*")

#let inline(runs, width, on-mark) = for (words, italic, bold, notes) in runs {
  let piece = breakable(words, width)
  if "—" in words {
    piece = {
      show word-and-dash: box
      piece
    }
  }
  if italic { piece = emph(piece) }
  if bold { piece = strong(piece) }
  piece
  if notes.len() > 0 {
    raised("\u{2060}" + notes.map(str).join(","))
    for _ in notes { on-mark }
  }
}

#let centred(body, level, scale: 1, line-height: leading) = {
  set align(center)
  set text(size: scale * size, top-edge: 0.72 * line-height, bottom-edge: -0.28 * line-height)
  show heading: set text(size: scale * size, weight: "regular")
  if level > 0 { heading(level: level, body) } else { par(body) }
}

// Large type, but not so large that a word must be broken.
#let display(body, runs, level, points) = context {
  let words = runs.map(run => run.first()).sum(default: "").matches(word-of(1))
  let widest = calc.max(1pt, ..words.map(word => measure(strong(word.text)).width))
  let wanted = calc.min(points * calc.pow(design.size / 11, 0.6), design.measure / 11) / design.size
  let scale = calc.min(wanted, calc.max(1, block-width / widest))
  centred(body, level, scale: scale, line-height: scale * leading * 0.92)
}

// It stays small beside large type, where a long one would crowd its picture off the page.
#let caption(body) = {
  let scale = calc.min(0.86, 12 / design.size)
  centred(text(style: "italic", body), 0, scale: scale, line-height: scale / 0.86 * leading)
}

#let prose(body, indent) = if design.is_picture_book {
  par(first-line-indent: (amount: indent, all: true), body)
} else {
  set text(hyphenate: true)
  let limits = (spacing: (min: 75%, max: 150%), tracking: (min: -0.008em, max: 0.015em))
  par(justify: true, justification-limits: limits, first-line-indent: (amount: indent, all: true), body)
}

// A line that is too long goes on with an indent, so that it is not taken for two.
#let verse(runs, on-mark) = {
  let lines = ((),)
  for (words, italic, bold, notes) in runs {
    let (..ended, rest) = words.split("\n")
    for piece in ended {
      lines.last().push((piece, italic, bold, ()))
      lines.push(())
    }
    lines.last().push((rest, italic, bold, notes))
  }
  pad(x: 2em, for line in lines {
    let is-blank = line.all(run => run.first().trim() == "")
    par(hanging-indent: 1.5em, inline(line, block-width - 5.5 * size, on-mark) + if is-blank { sym.space.nobreak })
  })
}

#let note(body, number) = {
  set text(size: 0.82 * size)
  set par(justify: true)
  if number == 0 { par(body) } else { enum(body-indent: 0.5em, enum.item(number, body)) }
}

#let entry(body, depth, folio) = {
  let leader = box(width: 1fr, inset: (x: 0.3em), repeat(gap: 0.45em, justify: false, text(fill: grey, ".")))
  let indent = (if design.direction == "rtl" { "right" } else { "left" }: depth * 1.4em)
  // The folio's width is fixed, so that an entry can be measured before its page is known.
  block(inset: indent, par(hanging-indent: 2.8em, body + leader + sym.wj + box(width: 2.2em, align(end, folio))))
}

#let styled(item, on-mark: none, folio: "0") = {
  let (style, level) = item
  let indents = (indented: 1.3, footnote: 2, endnote: 2, entry: 5.6 + 1.4 * level) // in ems
  let body = inline(item.runs, block-width - indents.at(style, default: 0) * size, on-mark)
  set text(dir: if item.dir == "rtl" { rtl } else { ltr }) if style != "entry"
  if style == "opening" { prose(body, 0pt) }
  else if style == "indented" { prose(body, if language in ("ja", "zh") { 1em } else { 1.3em }) }
  else if style == "scene" { align(center, block(align(start, par(body)))) } // centred, if it is one line
  else if style == "verse" { verse(item.runs, on-mark) }
  else if style == "title" { display(body, item.runs, 0, 28) }
  else if style == "part" { display(body, item.runs, level, 23) }
  else if style == "chapter" { display(body, item.runs, level, 18) }
  else if style == "subheading" { centred(text(weight: "bold", body), level) }
  else if style == "author" { centred(body, 0, scale: 1.25) }
  else if style == "publisher" { centred(smallcaps(body), 0) }
  else if style == "draft" { centred(text(fill: draft-red, body), 0) }
  else if style == "dedication" { centred(text(style: "italic", body), 0) }
  else if style == "caption" { caption(body) }
  else if style == "imprint" { par(text(size: 0.8 * size, body)) }
  else if style == "footnote" { spaced(0.8 * leading, note(body, level)) }
  else if style == "endnote" { note(body, level) }
  else if style == "entry" { entry(body, level, folio) }
  else { centred(body, 0) }
}
