// A cover's lettering, on a clear ground. The page is 100 points wide, so lengths are shares of its width.
// All text arrives as data.
#let cover = json(bytes(sys.inputs.cover))
#let (cream, soot) = (rgb("#fdf8ec"), rgb("#16130f"))
#let margin = 9pt
#let height = cover.height * 1pt
#let unit = calc.min(1pt, height / 130)
#set page(width: 100pt, height: height, margin: 0pt, fill: none)
#set text(font: cover.fonts, fill: cream, hyphenate: false, lang: cover.language, dir: if cover.rtl { rtl } else { ltr })
#set text(top-edge: 0.75em, bottom-edge: -0.25em)
#set par(leading: 0.16em, linebreaks: "optimized")
#set align(center)

// As large as it can be without breaking a word or outgrowing its room, in lines of even length.
#let fitted(words, size, room, ..style) = context {
  let (size, width) = (size * unit, 100pt - 2 * margin)
  let set-in(size, width) = block(width: width, text(size, ..style, words))
  let spaced = words.split(" ").filter(word => word.match(regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")) == none)
  let widest(size) = calc.max(0pt, ..spaced.map(word => measure(text(size, ..style, word)).width))
  while size > 1pt and (widest(size) > width or measure(set-in(size, width)).height > room) { size *= 0.94 }
  let tall = measure(set-in(size, width)).height
  while width > calc.max(30pt, widest(size) + 2pt) and measure(set-in(size, width - 2pt)).height <= tall { width -= 2pt }
  set-in(size, width)
}
#let title(room) = fitted(cover.title, 14, room)
#let names = stack(
  spacing: 2 * unit,
  ..if cover.author != "" { (fitted(cover.author, 6.2, 13 * unit),) },
  ..if cover.credit != "" { (fitted(cover.credit, 4.2, 9 * unit, style: "italic"),) },
)
#let has-names = cover.author + cover.credit != ""
#let rule = context line(length: 14 * unit, stroke: 0.3 * unit + text.fill)
#let heading(room) = stack(spacing: 4 * unit, title(room), ..if has-names { (rule, names) })

// A veil behind the words keeps them legible on any picture.
#let veiled(edge, words) = context {
  let (outer, inner) = (9 * unit, 18 * unit)
  let fade = 100% * (inner / (outer + measure(words).height + inner))
  let stops = ((80%, 0%), (68%, 100% - fade), (54%, 100% - 0.75 * fade), (12%, 100% - 0.25 * fade), (0%, 100%))
  let (ink, veil) = if cover.pale.at(int(edge == bottom)) { (soot, cream) } else { (cream, soot) }
  let fill = gradient.linear(
    ..stops.map(((strength, at)) => (veil.transparentize(100% - strength), at)),
    angle: if edge == top { 90deg } else { 270deg },
    space: rgb,
  )
  let inset = if edge == top { (top: outer, bottom: inner) } else { (top: inner, bottom: outer) }
  place(edge, block(width: 100%, fill: fill, inset: inset, text(ink, words)))
}

#if cover.place == "above" {
  let (upper, lower) = cover.picture.map(share => share * height)
  place(top, block(width: 100%, height: upper, align(horizon, title(upper - 12 * unit))))
  place(bottom, block(width: 100%, height: height - lower, align(horizon, names)))
} else if cover.place == "none" {
  place(center + horizon, rect(width: 90pt, height: height - 10pt, stroke: 0.3pt + cream))
  place(center + horizon, dy: -height / 14, heading(height / 2.5))
} else if cover.place == "top" {
  veiled(top, title(height / 5))
  if has-names { veiled(bottom, names) }
} else {
  veiled(bottom, heading(height / 5))
}
